package dev.kmerge.admin;

import static java.util.stream.Collectors.joining;

import dev.kmerge.spec.Job;
import java.util.Map;

/** What to ask an administrator for, as a shell script that needs the cluster's facts filled in. */
public final class Request {
    private Request() {}

    public static String of(Job job) {
        JobTopics topics = new JobTopics(job);
        StringBuilder text = new StringBuilder("""
                # What the kmerge job '%1$s' needs. It reads %2$s, which must exist.
                # PARTITIONS is the partition count of '%3$s', and RETENTION_MS its retention.ms, or -1 if it is only compacted.
                # Give the output its message.timestamp.* settings too. Sizes suit sources whose records are under 1 MiB.
                # CLUSTER holds --bootstrap-server and --command-config; PRINCIPAL is the job's user, such as User:kmerge.

                """.formatted(
                job.name(),
                topics.sources().stream().map(topic -> "'" + topic + "'").collect(joining(" and ")),
                job.stream().topic()));
        for (String topic : topics.made()) {
            Map<String, String> settings = topics.settingsOf(topic);
            if (topic.equals(job.output().topic())) {
                settings.put("retention.ms", "$RETENTION_MS");
                settings.put("max.message.bytes", "" + (topics.sources().size() << 20));
            }
            text.append("kafka-topics.sh $CLUSTER --create --topic ")
                    .append(topic)
                    .append(" --partitions ")
                    .append(topics.isSingle(topic) ? "1" : "$PARTITIONS");
            settings.forEach((name, value) ->
                    text.append(" --config ").append(name).append('=').append(value));
            text.append('\n');
        }
        text.append('\n');
        Access.needs(topics)
                .forEach(grant -> text.append("kafka-acls.sh $CLUSTER --add --allow-principal $PRINCIPAL ")
                        .append(grant.options())
                        .append('\n'));
        return text.append("\n# `kmerge reset` also needs Create on the prefix '")
                .append(topics.prefix())
                .append("', and Delete on the group '" + job.name() + "'.")
                .toString();
    }
}
