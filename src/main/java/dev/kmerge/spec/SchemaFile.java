package dev.kmerge.spec;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.kmerge.problem.Failure;
import java.nio.file.Path;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Reads an {@code .avsc} file that describes a row. */
public final class SchemaFile {
    private SchemaFile() {}

    public static Schema read(Path file) {
        Schema schema;
        try {
            schema = new Schema.Parser().parse(TextFile.read(file));
        } catch (AvroRuntimeException | NullPointerException | IllegalArgumentException e) {
            // Avro reports an unknown type name as a NullPointerException.
            throw new Failure(file + " is not an Avro schema: " + describe(e), e);
        }
        if (schema.getType() != Schema.Type.RECORD) {
            throw new Failure(
                    file + " must describe a record, not " + schema.getType().getName() + ".");
        }
        return schema;
    }

    private static String describe(RuntimeException e) {
        if (e.getCause() instanceof JsonProcessingException json && json.getLocation() != null) {
            return "its JSON breaks on line " + json.getLocation().getLineNr() + ".";
        }
        return String.valueOf(e.getMessage())
                        .replace("org.apache.avro.compiler.", "")
                        .lines()
                        .findFirst()
                        .orElse("") + ".";
    }
}
