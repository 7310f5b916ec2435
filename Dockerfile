# The image holds one static binary, and runs it as a user without rights. See docs/installing.md.

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /image/bin/bpelrun ./cmd/bpelrun \
    && mkdir -p /image/etc/ssl/certs /data \
    && mkdir -m 1777 /image/tmp \
    && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/

FROM scratch
COPY --from=build /image/ /
COPY --from=build --chown=65532:65532 /data /var/lib/bpelrun
USER 65532:65532
# Without --store, the data goes into the folder bpelrun-data below this one.
WORKDIR /var/lib/bpelrun
VOLUME /var/lib/bpelrun
ENV BPELRUN_LISTEN=0.0.0.0:8080
EXPOSE 8080
# Without this line, Docker may take the SIGHUP of a reload for a stop, and no longer restart the container.
STOPSIGNAL SIGTERM
ENTRYPOINT ["/bin/bpelrun"]
CMD ["serve"]
