package dev.kmerge.bench.peers;

import static java.util.Objects.requireNonNull;

import dev.kmerge.problem.Mistakes;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.TopologyFile;
import java.nio.file.Path;
import java.util.Map;
import org.apache.avro.Schema;

/**
 * What a peer is asked to do.
 *
 * @param keyed whether the readings already lie on the partitions of their first join key
 */
record Brief(Job job, String servers, String stateDir, String contender, boolean keyed, int threads) {
    static final Map<String, String> TUNED_PRODUCER =
            Map.of("batch.size", "524288", "linger.ms", "100", "send.buffer.bytes", "-1");
    static final Map<String, String> TUNED_CONSUMER = Map.of("max.poll.records", "5000", "receive.buffer.bytes", "-1");

    static Brief of(String[] args) {
        return new Brief(
                TopologyFile.read(Path.of(args[0]), new Mistakes(args[0])),
                args[1],
                args[2],
                args[3],
                Boolean.parseBoolean(args[4]),
                Integer.parseInt(args[5]));
    }

    static Schema schemaOf(Source source) {
        return requireNonNull(source.schema());
    }
}
