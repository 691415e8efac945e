FROM maven:3.10-eclipse-temurin-25 AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -ntp -Dquick -Dmaven.test.skip package

FROM eclipse-temurin:25-jre
RUN useradd --uid 10001 --no-log-init --home-dir /var/lib/kmerge --create-home kmerge
WORKDIR /opt/kmerge
COPY --from=build /build/target/quick/lib lib
COPY --from=build /build/target/quick/kmerge.jar /build/kmerge ./
COPY topology topology
COPY schemas schemas
# A number, so that Kubernetes' runAsNonRoot can verify it.
USER 10001
EXPOSE 8080
ENTRYPOINT ["/opt/kmerge/kmerge"]
CMD ["--help"]
