package dev.kmerge.files.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.Sheet;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.problem.Mistakes;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.JoinReader;
import dev.kmerge.spec.Source;
import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code merge} or {@code merge_asof} of two files, by the core that joins topics. The right file is held in memory
 * and the left one is streamed.
 */
public final class FileJoin {
    private final Join join;
    private final List<OutputColumn> columns;
    private final FileSide left;
    private final RightRows right;
    private final JoinPlan plan;
    private final @Nullable Groups groups;
    private final Consumer<String> notes;

    /**
     * What to do with the two files.
     *
     * @param verb {@link JoinReader#MERGE} or {@link JoinReader#MERGE_ASOF}
     * @param options a join's keys as in a topology file, with text, lists and maps as values
     * @param dropDuplicates whether identical rows of the right file count once
     */
    public record Request(String verb, Map<String, ?> options, boolean dropDuplicates, Grouping grouping) {
        public Request(String verb, Map<String, ?> options) {
            this(verb, options, false, Grouping.NONE);
        }

        Join read(DataFile table) {
            Mistakes mistakes = new Mistakes("");
            Join join = JoinReader.read(verb, options, Source.plain(table.name(), Format.AVRO, null), mistakes);
            mistakes.throwIfAny();
            return join;
        }
    }

    /**
     * Reads and checks both files. Whatever is wrong with them or the request is a {@link Failure} here, before any
     * row.
     */
    public FileJoin(DataFile leftFile, DataFile rightFile, Request request, Consumer<String> notes) {
        this.notes = notes;
        Join asked = request.read(rightFile);
        Sheet ours = Sheet.of(leftFile, true, notes);
        Sheet theirs = Sheet.of(rightFile, true, notes);
        join = ColumnRenaming.of(
                asked,
                name -> ours.columns().get(ours.require(name)),
                name -> theirs.columns().get(theirs.require(name)));
        columns = OutputColumn.allOf(join, ours, theirs);

        List<OutputColumn> compared = new ArrayList<>(OutputColumn.keysOf(join, ours, theirs));
        request.grouping().reads().forEach(name -> compared.add(OutputColumn.find(columns, name)));
        left = new FileSide(
                ours, compared.stream().map(OutputColumn::left).collect(toSet()), "left", join.where(), notes);
        FileSide table = new FileSide(
                theirs, compared.stream().map(OutputColumn::right).collect(toSet()), "right", join.where(), notes);
        KeyTypes.assign(join, left, table, notes);

        RowSchemas rowSchemas = new RowSchemas();
        Mistakes mistakes = new Mistakes("");
        plan = new JoinPlan(
                ColumnRenaming.forMatching(join, left::avroName, table::avroName),
                left.settle(rowSchemas, "Left", notes),
                "'" + leftFile.name() + "'",
                table.settle(rowSchemas, "Right", notes),
                rowSchemas,
                mistakes);
        mistakes.throwIfAny();
        groups = request.grouping().equals(Grouping.NONE) ? null : new Groups(request.grouping(), columns, left, table);
        right = new RightRows(table, plan, rowSchemas, request.dropDuplicates(), notes);
        Validation.check(join.validate(), plan, left, right);
    }

    /** The names of the output's columns. */
    public List<String> columns() {
        return groups == null ? Lists.transform(columns, OutputColumn::name) : groups.names();
    }

    /** The names of the cells of a miss: the left file's columns, its line there, and the reason. */
    public List<String> missColumns() {
        return Stream.concat(left.sheet().columns().stream(), Stream.of("_line", "_reason"))
                .toList();
    }

    /**
     * Hands over the output's rows in pandas' order, and the left rows without a partner. A missing cell is null. Call
     * it once.
     */
    public JoinReport run(Consumer<List<@Nullable String>> rows, Consumer<List<@Nullable String>> misses) {
        RowOrder order = groups == null
                ? RowOrder.of(join, left, right.side(), pair -> rows.accept(OutputColumn.cellsOf(columns, pair)))
                : RowOrder.asTheyCome(groups::add);
        JoinReport report = new Pass(order, misses).run();
        order.finish();
        if (groups != null) {
            groups.finish(rows, notes);
        }
        return report;
    }

    /** One reading of the left file. */
    private final class Pass {
        private final RowOrder order;
        private final Consumer<List<@Nullable String>> misses;
        private final BitSet matched = new BitSet();
        private final Map<ByteBuffer, RepeatedKey> repeated = new LinkedHashMap<>();
        private long both;
        private long leftOnly;

        Pass(RowOrder order, Consumer<List<@Nullable String>> misses) {
            this.order = order;
            this.misses = misses;
        }

        JoinReport run() {
            left.sheet().scan(this::match);
            int rightOnly = join.asOf() == null ? right.all().size() - matched.cardinality() : 0;
            for (int i = 0; join.how().keepsRight() && i < right.all().size(); i++) {
                if (!matched.get(i)) {
                    order.add(new RowPair(null, right.all().get(i)));
                }
            }
            return new JoinReport(join.how(), both, leftOnly, rightOnly, List.copyOf(repeated.values()));
        }

        private void match(long line, @Nullable String[] cells) {
            FileRow row = new FileRow(line, cells);
            Row avro = left.avroOf(line, cells);
            IntList partners = right.partnersOf(avro);
            for (int i = 0; i < partners.size(); i++) {
                matched.set(partners.getInt(i));
                order.add(new RowPair(row, right.all().get(partners.getInt(i))));
            }
            both += partners.size();
            if (partners.size() > 1) {
                byte[] key = requireNonNull(plan.leftKey().read(avro));
                repeated.computeIfAbsent(
                        ByteBuffer.wrap(key), _ -> RepeatedKey.of(plan.leftKey().text(key), right.at(partners)));
            } else if (partners.isEmpty()) {
                leftOnly++;
                List<@Nullable String> miss = new ArrayList<>(Arrays.asList(cells));
                miss.add(Long.toString(line));
                miss.add(right.lastMiss().toString());
                misses.accept(miss);
                if (join.how().keepsLeft()) {
                    order.add(new RowPair(row, null));
                }
            }
        }
    }
}
