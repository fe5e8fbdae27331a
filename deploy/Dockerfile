# Build from the repository's root: docker build -f deploy/Dockerfile -t remnant:0.1.0 .
FROM python:3.11.14-slim-trixie AS build

RUN python -m venv /opt/remnant
WORKDIR /source
COPY . .
RUN /opt/remnant/bin/pip install --no-cache-dir --constraint deploy/constraints.txt ".[otel]"

# The models are part of the image, so that a container needs no network and no writable disk to start.
ARG REMNANT_EMBEDDING_MODEL
ARG REMNANT_EMBEDDING_URL
ARG REMNANT_RERANKER_MODEL
ARG REMNANT_JUDGE
RUN mkdir /opt/models \
    && REMNANT_MODEL_DIR=/opt/models /opt/remnant/bin/python -m remnant_cli.stack.model \
    && chmod -R a+rX /opt/models

FROM python:3.11.14-slim-trixie

RUN useradd --uid 10001 --no-create-home --home-dir /tmp remnant
COPY --from=build /opt/remnant /opt/remnant
COPY --from=build /opt/models /opt/models
ARG REMNANT_EMBEDDING_MODEL
ARG REMNANT_RERANKER_MODEL
ARG REMNANT_JUDGE
ENV PATH=/opt/remnant/bin:$PATH
ENV REMNANT_HOST=0.0.0.0
ENV REMNANT_MODEL_DIR=/opt/models
ENV REMNANT_EMBEDDING_MODEL=$REMNANT_EMBEDDING_MODEL
ENV REMNANT_RERANKER_MODEL=$REMNANT_RERANKER_MODEL
ENV REMNANT_JUDGE=$REMNANT_JUDGE
# A number, so that Kubernetes can tell that it is not root.
USER 10001
EXPOSE 8080
CMD ["remnant", "api"]
