package dev.kmerge.join;

import static java.util.Objects.requireNonNullElseGet;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.codec.Shapes;
import dev.kmerge.join.TableChange.Kind;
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
    private final Shapes shapes;
    private final RowDecoder decoder;
    private final StoredRows storedRows;
    private final ChangeOutlet outlet;
    private final Tally tally;
    private final Packs<TableChange> changes;

    public TableReader(Plan plan, int join, Formats formats, ChangeOutlet outlet, Tally tally) {
        this.join = join;
        this.plan = plan.joins().get(join);
        this.shapes = formats.shapes();
        this.decoder = formats.decoder(this.plan.spec().table());
        storedRows = new StoredRows(this.plan.spec().table(), this.plan.right(), shapes);
        this.outlet = outlet;
        this.tally = tally;
        changes = new Packs<>(outlet.partitions(), ChangePack::new, outlet::change);
    }

    public void accept(Origin record) {
        Written written = new Written(record.partition(), record.offset(), record.timestamp(), record.key());
        try {
            Row row = decoder.decode(record.partition(), record.offset(), record.key(), record.value());
            if (row == null) {
                delete(record, written);
            } else {
                put(record, written, row);
            }
        } catch (BadRecord e) {
            tally.report(Misses.badRecord(record, plan.spec().name(), e), outlet);
        }
    }

    /** Takes a row that an index has stored, perhaps for another key or schema. */
    void restore(byte[] stored) {
        Written written = Written.of(stored);
        Origin record = written.in(plan.spec().table().topic(), StoredRows.bytesOf(stored));
        try {
            put(record, written, storedRows.tableRow(stored));
        } catch (BadRecord e) {
            tally.report(Misses.badRecord(record, plan.spec().name(), e), outlet);
        }
    }

    /** Takes a deletion that an indexer knew of. Its identity is of use only while rows are identified as they were. */
    void restore(TableChange deletion, boolean hasSameIdentity) {
        Written written = deletion.written();
        if (written.recordKey() != null) {
            delete(written.in(plan.spec().table().topic(), null), written);
        }
        if (hasSameIdentity && deletion.kind() == Kind.DELETE) {
            changes.add(
                    outlet.homeOf(deletion.identity()),
                    TableChange.deletion(Kind.DELETE, join, deletion.identity(), written));
        }
    }

    /** The id that such a stored row has in this join's index; empty where it cannot be read. */
    Optional<byte[]> idOf(byte[] stored) {
        Origin record = Written.of(stored).in(plan.spec().table().topic(), null);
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

    private void put(Origin record, Written written, Row row) {
        TimeAxis axis = plan.time();
        OptionalLong time = timeOf(row);
        byte[] key = plan.rightKey().read(row);
        byte[] identity = identity(record, row);
        if ((axis != null && time.isEmpty())
                || (identity == null && !plan.primaryKey().isEmpty())) {
            String what = axis != null && time.isEmpty() ? "time" : "primary key";
            tally.report(
                    new DeadLetter(
                            Reason.NULL_KEY,
                            plan.spec().name(),
                            null,
                            "The table row's " + what + " is null, so the table cannot hold it.",
                            record),
                    outlet);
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
                TableRow.store(written, shapes.keep(row.shape()), row));
        if (fits(change, record)) {
            changes.add(outlet.homeOf(identity), change);
        }
    }

    private OptionalLong timeOf(Row row) {
        return plan.time() == null ? OptionalLong.empty() : plan.time().ofRight(row);
    }

    /** The identity of a row that only its own record stands for. */
    private static byte[] ownIdentity(Origin record) {
        return new Output()
                .writeByte('o')
                .writeLong(record.partition())
                .writeSortable(record.offset())
                .toArray();
    }

    private void delete(Origin record, Written written) {
        if (record.key() != null && !plan.primaryKey().isEmpty()) {
            TableChange change =
                    TableChange.deletion(Kind.DELETE_BY_RECORD_KEY, join, decoder.identity(record.key()), written);
            if (fits(change, record)) {
                IntStream.range(0, outlet.partitions()).forEach(partition -> changes.add(partition, change));
            }
            return;
        }
        byte[] identity = identity(record, record.key() == null ? decoder.deleted(null, record.value()) : null);
        if (identity == null) {
            throw new BadRecord("it deletes a row, but has no key that says which");
        }
        TableChange change = TableChange.deletion(Kind.DELETE, join, identity, written);
        if (fits(change, record)) {
            changes.add(outlet.homeOf(identity), change);
        }
    }

    /** The primary key, else the record key, else the join key; null where the row has none of them. */
    private byte @Nullable [] identity(Origin record, @Nullable Row row) {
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

    private boolean fits(TableChange change, Origin record) {
        if (change.size() > outlet.largestInternal()) {
            tally.report(
                    new Misses(plan).tooLargeToCarry(record, null, change.size(), outlet.largestInternal()), outlet);
            return false;
        }
        return true;
    }
}
