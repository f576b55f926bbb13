FROM python:3.12-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/rezhorde && /opt/rezhorde/bin/pip install --no-cache-dir '/source[postgres]'

FROM python:3.12-slim-bookworm
# A new named volume takes its owner from the folder that it is mounted on.
RUN apt-get update \
    && apt-get install -y --no-install-recommends mosquitto \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home rezhorde \
    && install -d -o rezhorde -g rezhorde -m 700 /data /grants /join
COPY --from=build /opt/rezhorde /opt/rezhorde
ENV PATH=/opt/rezhorde/bin:$PATH PYTHONUNBUFFERED=1
USER rezhorde
EXPOSE 8080 8081 1883
CMD ["rezhorde", "up", "--host", "0.0.0.0", "--data", "/data"]
