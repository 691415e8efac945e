package dev.kmerge.codec.registry;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Preconditions;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.UrlEscapers;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A schema registry, with what it has answered kept. Threads may share it, and it makes no call until it is asked. */
public final class Registry implements AutoCloseable {
    private static final int MOST_REFERENCES = 1000;
    /** Confluent's error codes for a subject, a version and a schema that do not exist. */
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    private record Registration(String subject, String schema) {}

    private final Settings settings;
    private final Connection connection;
    private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();
    private final Map<Registration, Integer> ids = new ConcurrentHashMap<>();
    // Briefly, since the id may be given out at any moment.
    private final Cache<Integer, BadRecord> unusable = CacheBuilder.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(1))
            .maximumSize(10_000)
            .build();

    /** The properties go by Confluent's names. */
    public Registry(Map<String, String> properties) {
        settings = new Settings(properties);
        connection = new Connection(settings);
    }

    /** Fails unless the properties say where the registry is. */
    public void requireAddress() {
        String _ = connection.name();
    }

    /** From now on a call outlasts any outage, until {@link #close}. Before, it gives up after a few seconds. */
    public void waitOutOutages() {
        connection.bePatient();
    }

    /** The schema with this id; a {@link BadRecord} where the id is unknown, or not that of an Avro schema. */
    public Schema schema(int id) {
        Schema known = schemas.get(id);
        if (known != null) {
            return known;
        }
        BadRecord refusal = unusable.getIfPresent(id);
        if (refusal != null) {
            throw refusal;
        }
        try {
            JsonNode entry = id > 0 ? find("/schemas/ids/" + id) : null;
            if (entry == null) {
                throw new BadRecord("the registry does not know its schema id " + id);
            }
            Schema schema = parse(entry, "its schema id " + id);
            return schemas.computeIfAbsent(id, _ -> schema);
        } catch (BadRecord e) {
            unusable.put(id, e);
            throw e;
        }
    }

    /** The subject's newest schema; empty where it has none. */
    public Optional<Schema> latest(String subject) {
        try {
            return Optional.ofNullable(find(pathOf(subject) + "/versions/latest"))
                    .map(entry -> parse(entry, "The subject '" + subject + "'"));
        } catch (BadRecord e) {
            throw new Failure(e.cause() + ".", e);
        }
    }

    /** The id of the schema, which is registered under the subject unless {@code auto.register.schemas} is false. */
    public int idOf(String subject, String schema) {
        Registration registration = new Registration(subject, schema);
        Integer known = ids.get(registration);
        if (known != null) {
            return known;
        }
        boolean register = settings.flag("auto.register.schemas", true);
        String path = pathOf(subject)
                + (register ? "/versions" : "")
                + (settings.flag("normalize.schemas", false) ? "?normalize=true" : "");
        Http.Answer answer = connection.call(
                path,
                JsonNodeFactory.instance.objectNode().put("schema", schema).toString());
        if (answer.status() == 409 || answer.status() == 422) {
            throw new Failure(connection.name() + " refused the new schema of '" + subject + "'"
                    + (answer.status() == 409 ? " as incompatible with an earlier one" : "") + detail(answer) + ".");
        }
        JsonNode entry = found(answer, "id");
        if (entry == null) {
            throw new Failure(connection.name() + " does not have this schema under '" + subject
                    + "'; register it, or leave out auto.register.schemas=false: " + schema);
        }
        ids.put(registration, entry.path("id").asInt());
        return entry.path("id").asInt();
    }

    private Schema parse(JsonNode entry, String what) {
        String type = entry.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw new BadRecord(what + " is " + type + ", and kmerge reads only Avro from a registry");
        }
        try {
            return parseWithReferences(entry, new Schema.Parser(), new HashSet<>());
        } catch (AvroRuntimeException | NullPointerException | IllegalArgumentException e) {
            // Avro reports an unknown type name as a NullPointerException.
            throw new BadRecord(what + " is not valid Avro (" + brief(String.valueOf(e.getMessage())) + ")");
        }
    }

    private Schema parseWithReferences(JsonNode entry, Schema.Parser parser, Set<String> seen) {
        for (JsonNode reference : entry.path("references")) {
            String path = pathOf(reference.path("subject").asText()) + "/versions/"
                    + reference.path("version").asInt();
            if (seen.add(path)) {
                Preconditions.checkArgument(seen.size() <= MOST_REFERENCES, "over %s references", MOST_REFERENCES);
                // Records may outlive the soft deletion of a version that their schema refers to.
                JsonNode other = find(path + "?deleted=true");
                Preconditions.checkArgument(other != null, "it refers to %s, which is gone", path);
                parseWithReferences(requireNonNull(other), parser, seen);
            }
        }
        return parser.parse(entry.path("schema").asText());
    }

    private @Nullable JsonNode find(String path) {
        return found(connection.call(path, null), "schema");
    }

    /** The body, which has this field; null where the registry itself, not a proxy or a wrong path, says it has none. */
    private @Nullable JsonNode found(Http.Answer answer, String field) {
        if (answer.status() == 200 && answer.body().hasNonNull(field)) {
            return answer.body();
        }
        if (answer.status() == 404
                && NOT_FOUND.contains(answer.body().path("error_code").asInt())) {
            return null;
        }
        throw new Failure(connection.name() + " does not answer as a registry would (HTTP " + answer.status()
                + "); check --schema-registry-url.");
    }

    private static String detail(Http.Answer answer) {
        String message = brief(answer.body().path("message").asText());
        return message.isEmpty() ? "" : " (" + message + ")";
    }

    private static String brief(String message) {
        CharMatcher blank = CharMatcher.whitespace().or(CharMatcher.javaIsoControl());
        return Ascii.truncate(blank.trimAndCollapseFrom(message, ' '), 400, "...");
    }

    private static String pathOf(String subject) {
        return "/subjects/" + UrlEscapers.urlPathSegmentEscaper().escape(subject);
    }

    /** Ends all waiting: a call that is being retried throws a {@link Failure}. */
    @Override
    public void close() {
        connection.close();
    }
}
