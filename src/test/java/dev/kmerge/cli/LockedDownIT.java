package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.api.Kmerge;
import dev.kmerge.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cluster where the job's user may do only what {@code check --print-topics} asks for. */
@Timeout(300)
class LockedDownIT {
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    private static Map<String, String> login(EmbeddedBroker broker, String user) {
        return Map.of(
                "bootstrap.servers",
                broker.address(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                PLAIN + "username=\"" + user + "\" password=\"secret\";");
    }

    @Test
    void thePrintedTopicsAndAclsAreEnoughAndAllThatIsMissingIsReportedAtOnce(@TempDir Path folder) {
        Map<String, String> secured = Map.of(
                "listener.security.protocol.map", "CLIENTS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "sasl.mechanism.inter.broker.protocol", "PLAIN",
                "listener.name.clients.plain.sasl.jaas.config",
                        PLAIN + "username=\"admin\" password=\"secret\" user_admin=\"secret\" user_job=\"secret\";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:admin;User:ANONYMOUS");
        try (EmbeddedBroker broker = EmbeddedBroker.start(0, folder.resolve("kafka"), secured);
                OnBroker job = new OnBroker(login(broker, "admin"), folder)) {
            job.merge("on: station, how: left");
            job.send("stations", "'a', 'z'");
            job.send("readings", "'a', 1", "'b', 2");
            Map<String, String> user = login(broker, "job");
            List<String> script =
                    Outcome.of("check", job.file(), "--print-topics").lines();
            List<String> acls = script.stream()
                    .filter(line -> line.startsWith("kafka-acls.sh") && !line.contains("Create"))
                    .toList();

            String said = job.commandAs(user, "run").failure(1);
            assertThat(acls)
                    .hasSize(7)
                    .allSatisfy(line -> assertThat(said).contains(line.substring(line.indexOf("--operation"))));

            acls.forEach(line -> grant(job.cluster, line));
            OnBroker.until(() -> !job.commandAs(user, "run").failure(1).contains("the ACL"));
            assertThat(job.commandAs(user, "run").failure(1).lines().filter(line -> line.contains("may not create")))
                    .hasSize(10);

            script.stream()
                    .filter(line -> line.startsWith("kafka-topics.sh"))
                    .forEach(line -> create(job.cluster, line));
            assertThat(job.commandAs(user, "run").lines()).isEmpty();
            assertThat(job.rows()).containsExactlyInAnyOrder("a 1 z", "b 2 null");
            assertThat(job.commandAs(user, "reset").failure(1)).contains("Cannot create");
            grant(job.cluster, script.getLast());
            OnBroker.until(() -> job.commandAs(user, "reset").code() == 0);
            job.send("readings", "'a', 3");
            assertThat(job.commandAs(user, "run").lines()).isEmpty();
            assertThat(job.rows()).containsExactlyInAnyOrder("a 1 z", "b 2 null", "a 3 z");
            try (Kmerge copy = Kmerge.start(job.file(), user, job.stateDir());
                    Cluster asJob = new Cluster(user)) {
                job.cluster.await(job.cluster
                        .admin()
                        .createAcls(List.of(new AclBinding(
                                new ResourcePattern(
                                        ResourceType.TOPIC, job.topics().prefix(), PatternType.PREFIXED),
                                new AccessControlEntry("User:job", "*", AclOperation.DELETE, AclPermissionType.DENY))))
                        .all());
                assertThatThrownBy(new GroupOffsets(asJob, job.topics().job())::purge)
                        .hasMessageContaining("refused");
                job.send("readings", "'a', 4");
                OnBroker.until(() -> job.rows().contains("a 4 z"));
                assertThat(copy.isLive()).isTrue();
            } // its last purge is refused too
        }
    }

    private static List<String> values(String line, String option) {
        return Pattern.compile("--" + option + " (\\S+)")
                .matcher(line)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private static void grant(Cluster cluster, String line) {
        PatternType pattern = line.endsWith("prefixed") ? PatternType.PREFIXED : PatternType.LITERAL;
        for (String type : List.of("topic", "group", "transactional-id")) {
            for (String name : values(line, type)) {
                ResourcePattern resource =
                        new ResourcePattern(ResourceType.fromString(type.replace('-', '_')), name, pattern);
                cluster.await(cluster.admin()
                        .createAcls(values(line, "operation").stream()
                                .map(operation -> AclOperation.fromString(
                                        CaseFormat.UPPER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, operation)))
                                .map(operation -> new AclBinding(
                                        resource,
                                        new AccessControlEntry("User:job", "*", operation, AclPermissionType.ALLOW)))
                                .toList())
                        .all());
            }
        }
    }

    private static void create(Cluster cluster, String command) {
        String line = command.replace("$PARTITIONS", "3").replace("$RETENTION_MS", "-1");
        Map<String, String> settings =
                Splitter.on(' ').withKeyValueSeparator('=').split(String.join(" ", values(line, "config")));
        cluster.topics()
                .createMissing(List.of(new NewTopic(
                                values(line, "topic").get(0),
                                Integer.parseInt(values(line, "partitions").get(0)),
                                (short) 1)
                        .configs(settings)));
    }
}
