FROM python:3.11-slim

# iproute2 is for the Compose swarm, which sets routes and faults before it starts a peer.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends iproute2 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 golfd \
    && useradd --uid 10001 --gid golfd --no-create-home --shell /usr/sbin/nologin golfd \
    && install --directory --owner golfd --group golfd --mode 700 /var/lib/golfd

COPY pyproject.toml README.md LICENSE /src/
COPY golfd /src/golfd
RUN pip install --no-cache-dir /src
COPY deploy/compose /opt/golfd

ENV GOLFD_CONFIG=/etc/golfd/swarm.toml GOLFD_STATE_DIR=/var/lib/golfd GOLFD_HTTP=0.0.0.0:8946
USER 10001:10001
VOLUME /var/lib/golfd
EXPOSE 7946/udp 8946
ENTRYPOINT ["golfd"]
CMD ["run"]
