FROM python:3.11-slim-bookworm AS base

FROM base AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /src
COPY deploy/requirements.txt deploy/build-requirements.txt deploy/
RUN pip install --require-hashes -r deploy/build-requirements.txt \
 && python -m venv --without-pip /opt/magi \
 && pip --python /opt/magi install --require-hashes -r deploy/requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY cli cli
COPY services services
COPY shared shared
# With no index, this fails if the pins lack something that pyproject.toml asks for.
RUN python -m hatchling build --target wheel \
 && pip --python /opt/magi install --no-index dist/*.whl

FROM base
# The local model's engine needs OpenMP.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends libgomp1 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/magi magi
COPY --from=build /opt/magi /opt/magi
ENV PATH=/opt/magi/bin:$PATH HOME=/var/lib/magi MAGI_HOST=0.0.0.0 MAGI_PORT=8000 MAGI_PROBE_PORT=8000
USER 10001:10001
WORKDIR /var/lib/magi
EXPOSE 8000
ENTRYPOINT ["magi"]
CMD ["--help"]
