# Serves one bundle with the runtime alone. Build it from the root of a checkout that holds your bundle:
#   docker build -f deploy/Dockerfile --build-arg BUNDLE=team.promptc -t prompts .
#   docker run -p 8000:8000 -e PROMPTC_TOKEN prompts --allow-host prompts.example.com
# With `--target web`, the image has the full package, and also serves the page for colleagues.
# With `--target host`, it is `promptc host`, which needs no bundle and keeps everything in the volume /data:
#   docker build -f deploy/Dockerfile --target host -t promptc-host .
#   docker run --init -p 8000:8000 -v prompts:/data promptc-host --address https://prompts.example.com
# Any base with Python 3.11 or later and its venv module will do. For `host`, it must be based on Debian.
ARG BASE=docker.io/library/python:3.13-slim
FROM $BASE AS common

RUN python3 -m venv /opt/promptc
WORKDIR /prompts
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s CMD ["/opt/promptc/bin/python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]

FROM common AS full
COPY pyproject.toml README.md LICENSE /tmp/promptc/
COPY codemirror /tmp/promptc/codemirror
COPY compiler /tmp/promptc/compiler
COPY runtime /tmp/promptc/runtime
RUN /opt/promptc/bin/pip install --no-cache-dir /tmp/promptc && rm -r /tmp/promptc

FROM full AS host
# The account's home is the volume, so that /data/.ssh and /data/.gitconfig can sign in to a team's repository.
RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client && rm -r /var/lib/apt/lists \
    && useradd --uid 65532 --user-group --home-dir /data promptc && install -d -m 700 -o promptc -g promptc /data
ENV PATH=/opt/promptc/bin:$PATH
USER 65532
VOLUME /data
ENTRYPOINT ["promptc", "host", "/data", "--host", "0.0.0.0"]

FROM full AS web
ARG BUNDLE=team.promptc
COPY --chown=65532:65532 $BUNDLE team.promptc
USER 65532:65532
ENTRYPOINT ["/opt/promptc/bin/promptc", "serve", "team.promptc", "--http", "--web", "--host", "0.0.0.0"]

FROM common AS runtime
COPY runtime /tmp/runtime
RUN /opt/promptc/bin/pip install --no-cache-dir /tmp/runtime && rm -r /tmp/runtime
# A folder that is mounted at /prompts takes the place of this copy, and is followed as it changes.
ARG BUNDLE=team.promptc
COPY --chown=65532:65532 $BUNDLE team.promptc
USER 65532:65532
ENTRYPOINT ["/opt/promptc/bin/python", "-m", "promptc_runtime", "team.promptc", "--http", "--host", "0.0.0.0"]
