// A real OpenID Connect provider on loopback. Any password works, and a login such as
// "li+care+finance" is the person li, in the groups care and finance.
import Provider from "oidc-provider";

const [port, consoleUrl] = process.argv.slice(2);

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "jiule",
      client_secret: "the client's secret",
      redirect_uris: [`${consoleUrl}/v1/sign-in/return`],
    },
  ],
  claims: { email: ["email"], profile: ["name"], groups: ["groups"] },
  findAccount(_, accountId) {
    const [name, ...groups] = accountId.split("+");
    return { accountId, claims: () => ({ sub: accountId, email: `${name}@corp.test`, groups }) };
  },
  pkce: { required: () => true },
});

provider.listen(Number(port), "127.0.0.1");
