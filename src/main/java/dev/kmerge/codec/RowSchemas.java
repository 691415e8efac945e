package dev.kmerge.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kmerge.problem.Failure;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/**
 * The row schemas of one job. A stored row names its row schema by id, so it stays readable after its schema file has
 * changed.
 */
public final class RowSchemas {
    /** Where the schemas of stored rows outlive the process. */
    public interface Archive {
        Archive NONE = new Archive() {
            @Override
            public void save(long id, String schema) {}

            @Override
            public @Nullable String find(long id) {
                return null;
            }
        };

        /** Returns once the schema is durable. */
        void save(long id, String schema);

        @Nullable
        String find(long id);
    }

    private final Map<Long, RowSchema> byId = new ConcurrentHashMap<>();
    private final Set<RowSchema> saved = ConcurrentHashMap.newKeySet();
    private volatile Archive archive = Archive.NONE;
    private volatile Archive lookUps = Archive.NONE;

    /** From now on, the row schemas of stored rows are kept in and found in this archive. */
    public void archiveIn(Archive durable) {
        archive = durable;
        findIn(durable);
        saved.clear();
    }

    /** From now on, the row schemas of stored rows are found in this archive. None is saved there for that. */
    public void findIn(Archive durable) {
        lookUps = durable;
    }

    public RowSchema of(Schema schema) {
        // The whole text, since Avro's canonical form drops logical types and defaults.
        long id = SchemaNormalization.fingerprint64(schema.toString().getBytes(UTF_8));
        return byId.computeIfAbsent(id, _ -> new RowSchema(schema, id));
    }

    /** The id to store beside a row of this row schema; {@link #find} knows it from then on, in any process. */
    public long keep(RowSchema rowSchema) {
        if (!saved.contains(rowSchema)) {
            archive.save(rowSchema.id(), rowSchema.schema().toString());
            saved.add(rowSchema);
        }
        return rowSchema.id();
    }

    public RowSchema find(long id) {
        RowSchema known = byId.get(id);
        if (known != null) {
            return known;
        }
        String text = lookUps.find(id);
        if (text == null) {
            throw new Failure("The schema of a stored row is missing from the job's meta topic; run `kmerge reset`.");
        }
        return byId.computeIfAbsent(id, _ -> new RowSchema(new Schema.Parser().parse(text), id));
    }
}
