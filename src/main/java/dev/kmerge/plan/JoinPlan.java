package dev.kmerge.plan;

import static java.util.Objects.requireNonNullElse;

import dev.kmerge.codec.PerRowSchema;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.codec.Scalar.Kind;
import dev.kmerge.codec.Types;
import dev.kmerge.problem.Mistakes;
import dev.kmerge.problem.Nearest;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.Join.Normalize;
import dev.kmerge.spec.Join.Placement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One join, fitted to the columns of its two sides. It is shared between threads. */
public final class JoinPlan {
    private final Join spec;
    private final RowSchema left;
    private final RowSchema right;
    private final String leftSide;
    private final String rightSide;
    private final List<KeyPart> leftParts = new ArrayList<>();
    private final List<KeyPart> rightParts = new ArrayList<>();
    private final List<String> keyTexts = new ArrayList<>();
    private final List<String> leftKeyColumns = new ArrayList<>();
    private final KeyReader leftKey;
    private final KeyReader rightKey;
    private final KeyReader declaredRightKey;
    private final KeyReader primaryKey;
    private final @Nullable Condition condition;
    private final @Nullable TimeAxis time;
    private final PerRowSchema<PerRowSchema<Splice>> splices;
    private final @Nullable Splice usual;

    /** Whatever does not fit is added to {@code mistakes}, and the plan is then of no use. */
    public JoinPlan(
            Join spec, RowSchema left, String leftSide, RowSchema right, RowSchemas rowSchemas, Mistakes mistakes) {
        this.spec = spec;
        this.left = left;
        this.right = right;
        this.leftSide = leftSide;
        this.rightSide = "'" + spec.table().topic() + "'";
        for (int i = 0; i < spec.leftKeys().size(); i++) {
            addKey(spec.leftKeys().get(i), spec.rightKeys().get(i), mistakes);
        }
        declaredRightKey = new KeyReader(rightParts);
        condition = condition(mistakes);
        leftKey = new KeyReader(leftParts);
        rightKey = new KeyReader(rightParts);
        primaryKey = primaryKey(mistakes);
        time = timeAxis(mistakes);
        checkCarriedColumns(mistakes);
        usual = SchemaMismatch.noting(
                mistakes,
                spec.lines().of("suffixes", "rename", "indicator"),
                () -> new Splice(spec, left, right, rowSchemas));
        splices = new PerRowSchema<>(ours -> new PerRowSchema<>(
                theirs -> SchemaMismatch.blamingTheRecord(() -> new Splice(spec, ours, theirs, rowSchemas))));
    }

    private void addKey(String leftName, String rightName, Mistakes mistakes) {
        String key = spec.asOf() == null ? "on" : "by";
        int line = spec.lines().of(key, "left_" + key);
        ColumnKey ours =
                SchemaMismatch.noting(mistakes, line, () -> new ColumnKey(left, leftName, leftSide, spec.normalize()));
        ColumnKey theirs = SchemaMismatch.noting(
                mistakes,
                spec.lines().of(key, "right_" + key),
                () -> new ColumnKey(right, rightName, rightSide, spec.normalize()));
        if (ours == null || theirs == null) {
            return;
        }
        boolean isTextAndNumber = EnumSet.of(ours.kind(), theirs.kind()).equals(EnumSet.of(Kind.TEXT, Kind.NUMBER));
        if (ours.kind() != theirs.kind()
                && !(isTextAndNumber && spec.normalize().contains(Normalize.NUMBER))) {
            mistakes.add(
                    line,
                    "the key '%s' is %s in %s, but '%s' is %s in %s, so they would never be equal%s"
                            .formatted(
                                    leftName,
                                    Types.describe(ours.scalar().schema()),
                                    leftSide,
                                    rightName,
                                    Types.describe(theirs.scalar().schema()),
                                    rightSide,
                                    isTextAndNumber ? "; add `normalize: number` to read the text as a number." : "."));
        }
        leftParts.add(ours);
        rightParts.add(theirs);
        leftKeyColumns.add(leftName);
        keyTexts.add(leftName + " = " + rightName);
    }

    private @Nullable Condition condition(Mistakes mistakes) {
        String where = spec.where();
        Condition whole = where == null
                ? null
                : SchemaMismatch.noting(
                        mistakes,
                        spec.lines().of("where"),
                        () -> new Condition(where, left, right, spec.asOf() == null));
        if (whole == null) {
            return null;
        }
        for (Condition.Equality equality : whole.equalities()) {
            leftParts.add(equality.left());
            rightParts.add(equality.right());
            leftKeyColumns.addAll(equality.leftColumns());
            keyTexts.add(equality.text());
        }
        return whole;
    }

    private KeyReader primaryKey(Mistakes mistakes) {
        int line = spec.table().lines().of("primary_key");
        return new KeyReader(spec.table().primaryKey().stream()
                .map(name ->
                        SchemaMismatch.noting(mistakes, line, () -> new ColumnKey(right, name, rightSide, Set.of())))
                .filter(Objects::nonNull)
                .toList());
    }

    private @Nullable TimeAxis timeAxis(Mistakes mistakes) {
        AsOf asOf = spec.asOf();
        if (asOf == null) {
            return null;
        }
        leftKeyColumns.add(asOf.leftOn());
        TimeAxis axis = SchemaMismatch.noting(
                mistakes, spec.lines().of("on", "left_on"), () -> new TimeAxis(asOf, left, leftSide, right, rightSide));
        if (axis != null) {
            axis.check("tolerance", asOf.tolerance())
                    .ifPresent(sentence -> mistakes.add(spec.lines().of("tolerance"), sentence));
            axis.check("history", asOf.history())
                    .ifPresent(sentence -> mistakes.add(spec.lines().of("history"), sentence));
        }
        return axis;
    }

    private void checkCarriedColumns(Mistakes mistakes) {
        List<String> names = Splice.namesOf(right);
        Map<String, Collection<String>> named = Map.of(
                "columns",
                requireNonNullElse(spec.columns(), List.of()),
                "rename",
                spec.rename().keySet());
        named.forEach((key, columns) -> columns.stream()
                .filter(name -> !names.contains(name))
                .forEach(name -> mistakes.add(
                        spec.lines().of(key),
                        rightSide + " has no column '" + name + "'. " + Nearest.hint(name, names))));
    }

    public Join spec() {
        return spec;
    }

    /** The row schema of left rows when the plan was made. Without a schema file, rows may come in others. */
    public RowSchema left() {
        return left;
    }

    /** The row schema of table rows when the plan was made, which also gives a miss its null columns. */
    public RowSchema right() {
        return right;
    }

    public KeyReader leftKey() {
        return leftKey;
    }

    public KeyReader rightKey() {
        return rightKey;
    }

    /** The table's key without what {@code where} adds to it, so that a condition never changes a row's identity. */
    public KeyReader declaredRightKey() {
        return declaredRightKey;
    }

    /** An as-of join's tolerance or history as a length on its time axis; empty where there is none. */
    public OptionalLong lengthOf(Function<AsOf, AsOf.@Nullable Span> setting) {
        AsOf.Span span = spec.asOf() == null ? null : setting.apply(spec.asOf());
        return span == null || time == null ? OptionalLong.empty() : OptionalLong.of(time.length(span));
    }

    public KeyReader primaryKey() {
        return primaryKey;
    }

    /** What a pair of rows with equal keys must still pass; null where there is nothing. */
    public @Nullable Condition condition() {
        return condition == null || condition.isOnlyEqualities() ? null : condition;
    }

    /** Null unless this is an as-of join. */
    public @Nullable TimeAxis time() {
        return time;
    }

    /** The pairs of look-up keys, as users wrote them. */
    public List<String> keyTexts() {
        return keyTexts;
    }

    /** The left columns that make up the key and the time. */
    public List<String> leftKeyColumns() {
        return leftKeyColumns;
    }

    public boolean isBroadcast() {
        return spec.placement() == null
                ? leftKey.isEmpty() && !spec.how().keepsRight()
                : spec.placement() == Placement.BROADCAST;
    }

    public Splice splice(RowSchema ours, RowSchema theirs) {
        return splices.get(ours).get(theirs);
    }

    /** The row schema of the output for {@link #left} and {@link #right}; null where their names clash. */
    @Nullable
    RowSchema output() {
        return usual == null ? null : usual.output();
    }
}
