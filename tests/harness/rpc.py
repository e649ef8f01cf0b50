"""Calls a site's services as one of the other services would."""

from importlib import import_module

from jiule.runtime.process.service import Addresses, Service
from jiule.runtime.rpc.client import call, open_channel
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets


class Caller:
    def __init__(self, site, name, peer, api=None, environment=None):
        settings = Settings.model_validate(site.settings)
        secrets = Secrets({**site.environment, **(environment or {})})
        service = Service(name, settings, secrets, Addresses("", ""), site.lifetime)
        channel = open_channel(service, peer, getattr(settings.peers, peer))
        site.stack.push_async_callback(channel.close, None)
        self.connected = channel.channel_ready
        api = api or peer
        self._messages = import_module(f"jiule.v1.{api}_pb2")
        stubs = import_module(f"jiule.v1.{api}_pb2_grpc")
        self._stub = getattr(stubs, f"{api.title()}ServiceStub")(channel)

    def __getattr__(self, method):
        request = getattr(self._messages, f"{method}Request")
        return lambda **fields: call(getattr(self._stub, method), request(**fields), 20)
