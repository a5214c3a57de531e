FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/parley/parley/internal/app/version.release=$VERSION" \
      -o /out/parley ./cmd/parley \
 && sh scripts/licenses /out/doc/THIRD_PARTY_LICENSES.txt \
 && mkdir /out/data

# This base holds certificate authorities and time zones, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/parley /usr/local/bin/parley
COPY --from=build /out/doc /usr/share/doc/parley
COPY --from=build --chown=65532:65532 /out/data /data
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# Used only without REDIS_URL. Mount a volume there to keep the store.
ENV PARLEY_HOME=/data
EXPOSE 3000
ENTRYPOINT ["/usr/local/bin/parley"]
CMD ["serve"]
