package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import com.google.common.base.CaseFormat;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The ACLs that a job needs where its topics exist, and which of them its user lacks. */
public final class AclCheck {
    /** Some operations on one resource, or on all with a prefix. */
    public record Grant(ResourcePattern resource, List<AclOperation> operations) {
        /** As the options of {@code kafka-acls.sh}. */
        public String options() {
            return operations.stream()
                            .map(operation -> "--operation "
                                    + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, operation.name()) + " ")
                            .collect(joining())
                    + "--"
                    + CaseFormat.UPPER_UNDERSCORE.to(
                            CaseFormat.LOWER_HYPHEN, resource.resourceType().name()) + " " + resource.name()
                    + (resource.patternType() == PatternType.PREFIXED ? " --resource-pattern-type prefixed" : "");
        }
    }

    private AclCheck() {}

    public static List<Grant> needs(JobTopics topics) {
        Job job = topics.job();
        List<Grant> grants = new ArrayList<>();
        topics.sources().forEach(topic -> grants.add(literal(ResourceType.TOPIC, topic, READ, DESCRIBE_CONFIGS)));
        grants.add(literal(ResourceType.TOPIC, job.output().topic(), READ, WRITE, DESCRIBE_CONFIGS));
        grants.add(literal(ResourceType.TOPIC, job.unmatched().topic(), READ, WRITE, DESCRIBE_CONFIGS));
        grants.add(new Grant(
                new ResourcePattern(ResourceType.TOPIC, topics.prefix(), PatternType.PREFIXED),
                List.of(READ, WRITE, DELETE, DESCRIBE_CONFIGS)));
        grants.add(literal(ResourceType.GROUP, job.name(), READ));
        grants.add(new Grant(
                new ResourcePattern(ResourceType.TRANSACTIONAL_ID, job.name() + "-", PatternType.PREFIXED),
                List.of(WRITE)));
        return grants;
    }

    static Grant neededToReset(JobTopics topics) {
        return new Grant(
                new ResourcePattern(ResourceType.TOPIC, topics.prefix(), PatternType.PREFIXED),
                List.of(AclOperation.CREATE));
    }

    private static Grant literal(ResourceType type, String name, AclOperation... operations) {
        return new Grant(new ResourcePattern(type, name, PatternType.LITERAL), List.of(operations));
    }

    /** Fails, naming every ACL that is missing and every topic that is and cannot be made. */
    public static void require(Cluster cluster, JobTopics topics) {
        List<String> names =
                Stream.concat(topics.sources().stream(), topics.made().stream()).toList();
        Map<String, KafkaFuture<TopicDescription>> descriptions = cluster.admin()
                .describeTopics(names, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .topicNameValues();
        List<String> lacks = new ArrayList<>();
        List<String> absent = new ArrayList<>();
        for (Grant grant : needs(topics)) {
            ResourcePattern resource = grant.resource();
            Set<AclOperation> lacking = new LinkedHashSet<>();
            if (resource.resourceType() == ResourceType.TOPIC) {
                names.stream()
                        .filter(name -> resource.patternType() == PatternType.PREFIXED
                                ? name.startsWith(resource.name())
                                : name.equals(resource.name()))
                        .forEach(name -> lacking.addAll(lacking(
                                cluster, grant, requireNonNull(descriptions.get(name)), () -> absent.add(name))));
            } else if (isRefused(
                    cluster,
                    resource.resourceType() == ResourceType.GROUP
                            ? cluster.admin()
                                    .listConsumerGroupOffsets(resource.name())
                                    .all()
                            : cluster.admin()
                                    .describeTransactions(List.of(resource.name() + "probe"))
                                    .all())) {
                lacking.addAll(grant.operations());
            }
            if (!lacking.isEmpty()) {
                lacks.add("  the ACL " + new Grant(resource, List.copyOf(lacking)).options());
            }
        }
        absent.retainAll(topics.made());
        List<NewTopic> trials = absent.stream()
                .map(name -> new NewTopic(name, Optional.of(1), Optional.empty()))
                .toList();
        cluster.admin()
                .createTopics(trials, new CreateTopicsOptions().validateOnly(true))
                .values()
                .forEach((name, trial) -> {
                    if (isRefused(cluster, trial)) {
                        lacks.add("  the topic '" + name + "', which this user may not create");
                    }
                });
        if (!lacks.isEmpty()) {
            throw new Failure(
                    "The job lacks these, which `kmerge check --print-topics` spells out for an administrator:\n"
                            + lacks.stream().sorted().collect(joining("\n")));
        }
    }

    private static List<AclOperation> lacking(
            Cluster cluster, Grant grant, KafkaFuture<TopicDescription> topic, Runnable isAbsent) {
        if (isRefused(cluster, topic)) {
            return grant.operations();
        } else if (topic.isCompletedExceptionally()) {
            isAbsent.run();
            return List.of();
        }
        // A cluster that does not tell what is allowed is left to refuse later.
        Set<AclOperation> allowed = cluster.await(topic).authorizedOperations();
        return allowed == null || allowed.isEmpty()
                ? List.of()
                : grant.operations().stream()
                        .filter(needed -> !allowed.contains(needed))
                        .toList();
    }

    private static boolean isRefused(Cluster cluster, KafkaFuture<?> request) {
        try {
            cluster.await(request);
            return false;
        } catch (Failure e) {
            return e.getCause() instanceof AuthorizationException;
        }
    }
}
