# One image for every service. BASE needs Python 3.11 or later, with venv, glibc and libstdc++.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
RUN python3 -m venv /opt/jiule
COPY requirements/run.txt /source/requirements/run.txt
RUN /opt/jiule/bin/pip install --no-cache-dir --require-hashes -r /source/requirements/run.txt
COPY . /source
# This builds the pages too, with a Node.js that stays behind in this stage.
RUN /opt/jiule/bin/pip install --no-cache-dir --no-deps --no-build-isolation /source

FROM ${BASE}
COPY --from=build /opt/jiule /opt/jiule
ENV PATH=/opt/jiule/bin:$PATH HOME=/nonexistent
LABEL org.opencontainers.image.version=0.3.0
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["jiule"]
