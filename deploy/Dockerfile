# orrery-server, with the viewer in it, and orrery. From the top of the checkout:
#   docker build -f deploy/Dockerfile -t orrery .

FROM debian:12-slim AS build
WORKDIR /src
# This file alone first, so that a change to the sources does not install the packages again.
COPY cmake/dependencies.txt cmake/
RUN apt-get update \
    && awk '$1 ~ /^(toolchain|build|node)$/ { print $4 }' cmake/dependencies.txt \
        | xargs apt-get install -y --no-install-recommends ca-certificates
COPY . .
RUN cmake -S . -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
        -DORRERY_NODE_CLIENTS=ON \
    && cmake --build /build \
    && cmake --install /build --strip --prefix /out

FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends libhiredis0.14 libhttp-parser2.9 libjansson4 \
        libjwt0 liblua5.4-0 libprotobuf-c1 libsqlite3-0 libssl3 libuv1 libwslay1 libzstd1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin orrery \
    && install -d -o orrery -g orrery -m 700 /var/lib/orrery
COPY --from=build /out/bin/orrery-server /out/bin/orrery /usr/local/bin/
COPY --from=build /out/share/doc/ /usr/local/share/doc/

# A number, since Kubernetes cannot tell from a name that it is not root.
USER 10001:10001
# On this address the server does not start without ORRERY_SECRET_FILE or ORRERY_INSECURE.
ENV ORRERY_BIND=0.0.0.0
EXPOSE 7400 7401
# Bash's own sockets spare the image a client for HTTP.
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/${ORRERY_HTTP_PORT:-7401} && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '^HTTP/1.1 200' <&3"]
ENTRYPOINT ["orrery-server"]
