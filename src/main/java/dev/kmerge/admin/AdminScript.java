package dev.kmerge.admin;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.kmerge.spec.Job;
import java.util.Map;

/** What to ask an administrator for, as a shell script that needs the cluster's facts filled in. */
public final class AdminScript {
    private AdminScript() {}

    public static String of(Job job) {
        JobTopics topics = new JobTopics(job);
        StringBuilder text = new StringBuilder("""
                # What the kmerge job '%1$s' needs. It reads %2$s, which must exist.
                # PARTITIONS is the partition count of '%3$s', and RETENTION_MS its retention.ms, or -1 if it is only compacted.
                # The output must take the timestamps of old readings. Sizes suit sources whose records are under 1 MiB.
                # Leave out segment.bytes where the cluster refuses it.
                # CLUSTER holds --bootstrap-server and --command-config; PRINCIPAL is the job's user, such as User:kmerge.

                """.formatted(
                job.name(),
                topics.sources().stream().map(topic -> "'" + topic + "'").collect(joining(" and ")),
                job.stream().topic()));
        TopicSettings settings = new TopicSettings(
                topics, Maps.toMap(topics.sources(), _ -> Map.of("retention.ms", "$RETENTION_MS")), Map.of());
        for (String topic : topics.made()) {
            text.append("kafka-topics.sh $CLUSTER --create --topic ")
                    .append(topic)
                    .append(" --partitions ")
                    .append(topics.isSingle(topic) ? "1" : "$PARTITIONS");
            settings.of(topic)
                    .forEach((name, value) ->
                            text.append(" --config ").append(name).append('=').append(value));
            text.append('\n');
        }
        text.append('\n');
        AclCheck.needs(topics).forEach(grant -> text.append(command(grant)).append('\n'));
        return text.append("\n# Only `kmerge reset` needs this one.\n")
                .append(command(AclCheck.neededToReset(topics)))
                .toString();
    }

    private static String command(AclCheck.Grant grant) {
        return "kafka-acls.sh $CLUSTER --add --allow-principal $PRINCIPAL " + grant.options();
    }
}
