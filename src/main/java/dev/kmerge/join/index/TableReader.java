package dev.kmerge.join.index;

import static java.util.Objects.requireNonNullElseGet;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.LetterFactory;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.index.TableChange.Kind;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.Packs;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.StoredRows;
import dev.kmerge.join.table.TableRow;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Plan;
import dev.kmerge.plan.TimeAxis;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the records of one join's table into changes, and sends all that concern one row to the same indexer. */
public final class TableReader {
    private final int join;
    private final JoinPlan plan;
    private final RowSchemas rowSchemas;
    private final RowDecoder decoder;
    private final StoredRows storedRows;
    private final ChangeCollector collector;
    private final JobMetrics metrics;
    private final Packs<TableChange> changes;

    public TableReader(Plan plan, int join, Formats formats, ChangeCollector collector, JobMetrics metrics) {
        this.join = join;
        this.plan = plan.joins().get(join);
        this.rowSchemas = formats.rowSchemas();
        this.decoder = formats.decoder(this.plan.spec().table());
        storedRows = new StoredRows(this.plan.spec().table(), this.plan.right(), rowSchemas);
        this.collector = collector;
        this.metrics = metrics;
        changes = new Packs<>(collector.partitions(), ChangePack::new, collector::change);
    }

    public void accept(SourceRecord record) {
        RecordPosition written =
                new RecordPosition(record.partition(), record.offset(), record.timestamp(), record.key());
        try {
            Row row = decoder.decode(record.partition(), record.offset(), record.key(), record.value());
            if (row == null) {
                delete(record, written);
            } else {
                put(record, written, row);
            }
        } catch (BadRecord e) {
            metrics.report(LetterFactory.badRecord(record, plan.spec().name(), e), collector);
        }
    }

    /** Takes a row that an index has stored, perhaps for another key or schema. */
    void restore(byte[] stored) {
        RecordPosition written = RecordPosition.of(stored);
        SourceRecord record = written.in(plan.spec().table().topic(), StoredRows.bytesOf(stored));
        try {
            put(record, written, storedRows.tableRow(stored));
        } catch (BadRecord e) {
            metrics.report(LetterFactory.badRecord(record, plan.spec().name(), e), collector);
        }
    }

    /** Takes a deletion that an indexer knew of. Its identity is of use only while rows are identified as they were. */
    void restore(TableChange deletion, boolean hasSameIdentity) {
        RecordPosition written = deletion.written();
        if (written.recordKey() != null) {
            delete(written.in(plan.spec().table().topic(), null), written);
        }
        if (hasSameIdentity && deletion.kind() == Kind.DELETE) {
            changes.add(
                    collector.homeOf(deletion.identity()),
                    TableChange.deletion(Kind.DELETE, join, deletion.identity(), written));
        }
    }

    /** The id that such a stored row has in this join's index; empty where it cannot be read. */
    Optional<byte[]> idOf(byte[] stored) {
        SourceRecord record = RecordPosition.of(stored).in(plan.spec().table().topic(), null);
        try {
            Row row = storedRows.tableRow(stored);
            return Optional.of(RowId.of(
                    plan.rightKey().read(row),
                    timeOf(row),
                    requireNonNullElseGet(identity(record, row), () -> ownIdentity(record))));
        } catch (BadRecord e) {
            return Optional.empty();
        }
    }

    /** Sends what was accepted since the last call. It must come before each commit. */
    public void flush() {
        changes.flush();
    }

    private void put(SourceRecord record, RecordPosition written, Row row) {
        TimeAxis axis = plan.time();
        OptionalLong time = timeOf(row);
        byte[] key = plan.rightKey().read(row);
        byte[] identity = identity(record, row);
        if ((axis != null && time.isEmpty())
                || (identity == null && !plan.primaryKey().isEmpty())) {
            String what = axis != null && time.isEmpty() ? "time" : "primary key";
            metrics.report(
                    new DeadLetter(
                            Reason.NULL_KEY,
                            plan.spec().name(),
                            null,
                            "The table row's " + what + " is null, so the table cannot hold it.",
                            record),
                    collector);
            return;
        }
        Kind kind = identity == null ? Kind.ADD : Kind.PUT;
        if (identity == null) {
            identity = ownIdentity(record);
        }
        TableChange change = new TableChange(
                kind,
                join,
                identity,
                RowId.of(key, time, identity),
                TableRow.store(written, rowSchemas.keep(row.rowSchema()), row));
        if (fits(change, record)) {
            changes.add(collector.homeOf(identity), change);
        }
    }

    private OptionalLong timeOf(Row row) {
        return plan.time() == null ? OptionalLong.empty() : plan.time().ofRight(row);
    }

    /** The identity of a row that only its own record stands for. */
    private static byte[] ownIdentity(SourceRecord record) {
        return new Output()
                .writeByte('o')
                .writeLong(record.partition())
                .writeSortable(record.offset())
                .toArray();
    }

    private void delete(SourceRecord record, RecordPosition written) {
        if (record.key() != null && !plan.primaryKey().isEmpty()) {
            TableChange change =
                    TableChange.deletion(Kind.DELETE_BY_RECORD_KEY, join, decoder.identity(record.key()), written);
            if (fits(change, record)) {
                IntStream.range(0, collector.partitions()).forEach(partition -> changes.add(partition, change));
            }
            return;
        }
        byte[] identity = identity(record, record.key() == null ? decoder.deleted(null, record.value()) : null);
        if (identity == null) {
            throw new BadRecord("it deletes a row, but has no key that says which");
        }
        TableChange change = TableChange.deletion(Kind.DELETE, join, identity, written);
        if (fits(change, record)) {
            changes.add(collector.homeOf(identity), change);
        }
    }

    /** The primary key, else the record key, else the join key; null where the row has none of them. */
    private byte @Nullable [] identity(SourceRecord record, @Nullable Row row) {
        if (!plan.primaryKey().isEmpty()) {
            return row == null ? null : tagged('p', plan.primaryKey().read(row));
        } else if (record.key() != null) {
            return tagged('k', decoder.identity(record.key()));
        }
        boolean hasKey = plan.time() != null || !plan.spec().rightKeys().isEmpty();
        return row != null && hasKey ? tagged('j', plan.declaredRightKey().read(row)) : null;
    }

    private static byte @Nullable [] tagged(char kind, byte @Nullable [] value) {
        return value == null ? null : RowId.identity(kind, value);
    }

    private boolean fits(TableChange change, SourceRecord record) {
        if (change.size() > collector.largestInternal()) {
            metrics.report(
                    new LetterFactory(plan).tooLargeToCarry(record, null, change.size(), collector.largestInternal()),
                    collector);
            return false;
        }
        return true;
    }
}
