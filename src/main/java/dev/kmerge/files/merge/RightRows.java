package dev.kmerge.files.merge;

import com.google.common.primitives.Ints;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.RowMatcher;
import dev.kmerge.join.table.Table;
import dev.kmerge.join.table.TableRow;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.TimeAxis;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** The right file as a join's table. A row's identity is its place in the file, so none replaces another. */
final class RightRows {
    private final FileSide side;
    private final List<FileRow> rows = new ArrayList<>();
    private final RowMatcher matcher;
    private final IntList partners = new IntArrayList();
    private Reason lastMiss = Reason.NO_MATCH;

    RightRows(FileSide side, JoinPlan plan, RowSchemas rowSchemas, boolean dropDuplicates, Consumer<String> notes) {
        this.side = side;
        SortedStore index = new MemoryStore();
        Set<ByteBuffer> seen = new HashSet<>();
        side.sheet().scan((line, cells) -> {
            FileRow row = new FileRow(line, cells).packed();
            if (!dropDuplicates || seen.add(row.content())) {
                index(side.avroOf(line, cells), plan, index);
                rows.add(row);
            }
        });
        if (rows.size() < side.rows()) {
            notes.accept("Duplicate rows dropped from " + side.sheet().file().name() + ": "
                    + (side.rows() - rows.size()) + ".");
        }
        Table table = Table.of(plan, index, () -> Long.MAX_VALUE);
        table.warm();
        matcher = new RowMatcher(plan, table, rowSchemas);
    }

    private void index(Row row, JoinPlan plan, SortedStore index) {
        TimeAxis axis = plan.time();
        OptionalLong time = axis == null ? OptionalLong.empty() : axis.ofRight(row);
        byte[] key = plan.rightKey().read(row);
        if (key != null && (axis == null || time.isPresent())) {
            index.put(
                    RowId.of(key, time, Ints.toByteArray(rows.size())),
                    TableRow.store(
                            new RecordPosition(0, rows.size(), 0, null),
                            row.rowSchema().id(),
                            row));
        }
    }

    FileSide side() {
        return side;
    }

    List<FileRow> all() {
        return rows;
    }

    List<FileRow> at(IntList places) {
        return places.intStream().mapToObj(rows::get).toList();
    }

    /** The places of a left row's partners, in the file's order. The list lasts until the next call. */
    IntList partnersOf(Row left) {
        partners.clear();
        byte[] key = matcher.keyOf(left);
        RowMatcher.Verdict verdict = key == null ? null : matcher.match(left, key);
        if (verdict == RowMatcher.Verdict.MATCHED) {
            for (TableRow partner : matcher.partners()) {
                partners.add((int) partner.written().offset());
            }
        }
        lastMiss = verdict == null
                ? Reason.NULL_KEY
                : verdict == RowMatcher.Verdict.TOO_LATE ? Reason.TOO_LATE : Reason.NO_MATCH;
        return partners;
    }

    /** Why the last row that had no partner had none. */
    Reason lastMiss() {
        return lastMiss;
    }
}
