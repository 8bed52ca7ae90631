# chompjs has no wheel for Arm, and the slim image has no compiler.
FROM python:3.12-trixie AS build

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY src /src/src
RUN python -m venv /opt/tamis \
    && /opt/tamis/bin/pip install --no-cache-dir --constraint /src/constraints.txt '/src[all,browser]'

FROM python:3.12-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt/tamis /opt/tamis
ENV PATH=/opt/tamis/bin:$PATH

RUN useradd --create-home tamis && install -d -o tamis -m 700 /data
USER tamis
ENV TAMIS_HOME=/data
VOLUME /data
EXPOSE 8470
ENTRYPOINT ["tamis"]
CMD ["serve", "--host", "0.0.0.0"]
