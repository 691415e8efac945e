package dev.kmerge.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.NullableType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.parser.CelUnparserFactory;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Scalar;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A join's {@code where}. Its equalities between the two sides become keys, and the rest is tested row by row. */
public final class Condition {
    private static final Map<CelType, Scalar.Kind> KEY_KINDS = Map.of(
            SimpleType.STRING, Scalar.Kind.TEXT,
            SimpleType.INT, Scalar.Kind.NUMBER,
            SimpleType.DOUBLE, Scalar.Kind.NUMBER,
            SimpleType.BOOL, Scalar.Kind.BOOLEAN,
            SimpleType.TIMESTAMP, Scalar.Kind.INSTANT);

    /** Two things that must be equal, and their text, on which stored keys depend. */
    record Equality(KeyPart left, KeyPart right, List<String> leftColumns, String text) {}

    private final Cel cel;
    private final CelAbstractSyntaxTree parsed;
    private final Operands operands;
    private final CelRuntime.Program program;
    private final List<Equality> equalities = new ArrayList<>();
    private boolean isOnlyEqualities = true;

    /** With {@code findKeys} off, as for an as-of join, the whole condition is left to {@link #test}. */
    Condition(String text, RowSchema left, RowSchema right, boolean findKeys) {
        try {
            parsed = environment().build().parse(text).getAst();
            operands = new Operands(parsed.getExpr(), left, right);
            CelBuilder typed = environment();
            operands.byName().forEach((name, operand) -> typed.addVar(name, operand.type()));
            cel = typed.build();
            CelAbstractSyntaxTree checked = cel.check(parsed).getAst();
            CelKind result = checked.getResultType().kind();
            if (result != CelKind.BOOL && result != CelKind.DYN) {
                throw new SchemaMismatch("'where' must be true or false, but this gives "
                        + checked.getResultType().name() + ".");
            }
            program = cel.createProgram(checked);
            if (findKeys) {
                findEqualities(parsed.getExpr(), left, right);
            } else {
                isOnlyEqualities = false;
            }
        } catch (CelValidationException e) {
            CelIssue first = e.getErrors().get(0);
            throw new SchemaMismatch("in 'where', at character "
                    + (first.getSourceLocation().getColumn() + 1) + ": " + explain(first.getMessage()));
        } catch (CelEvaluationException e) {
            throw new SchemaMismatch("'where' cannot be run: " + e.getMessage());
        }
    }

    private static CelBuilder environment() {
        return CelFactory.plannerCelBuilder()
                .setOptions(CelOptions.current()
                        .enableHeterogeneousNumericComparisons(true)
                        .populateMacroCalls(true)
                        .build())
                .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                .addCompilerLibraries(CelExtensions.strings())
                .addRuntimeLibraries(CelExtensions.strings());
    }

    private static String explain(String message) {
        String cause =
                message.replaceFirst("(?s) \\((candidates|in container).*", "").replaceAll("'_(\\W+)_'", "'$1'");
        if (cause.startsWith("undeclared reference")) {
            return cause + "; columns are written left.name and right.name.";
        }
        return cause + (cause.contains("overload") ? "; convert one side with double(), int() or string()." : ".");
    }

    private void findEqualities(CelExpr part, RowSchema left, RowSchema right)
            throws CelValidationException, CelEvaluationException {
        String function = part.getKind() == Kind.CALL ? part.call().function() : "";
        if (function.equals("_&&_")) {
            for (CelExpr conjunct : part.call().args()) {
                findEqualities(conjunct, left, right);
            }
            return;
        }
        if (function.equals("_==_")) {
            List<CelExpr> sides = part.call().args();
            for (List<CelExpr> pair : List.of(sides, Lists.reverse(sides))) {
                KeyPart ours = keyPart(pair.get(0), true, left);
                KeyPart theirs = keyPart(pair.get(1), false, right);
                if (ours != null && theirs != null) {
                    List<String> columns = operands.in(pair.get(0)).stream()
                            .map(Operand::column)
                            .toList();
                    equalities.add(
                            new Equality(ours, theirs, columns, unparse(pair.get(0)) + " == " + unparse(pair.get(1))));
                    return;
                }
            }
        }
        isOnlyEqualities = false;
    }

    /** The expression as a key, where it reads only the one side and gives a single value. */
    private @Nullable KeyPart keyPart(CelExpr expression, boolean isLeft, RowSchema rowSchema)
            throws CelValidationException, CelEvaluationException {
        List<Operand> read = operands.in(expression);
        if (read.isEmpty() || read.stream().anyMatch(operand -> operand.isLeft() != isLeft)) {
            return null;
        }
        CelAbstractSyntaxTree checked = cel.check(tree(expression)).getAst();
        CelType type = checked.getResultType();
        Scalar.Kind kind = KEY_KINDS.get(type instanceof NullableType nullable ? nullable.targetType() : type);
        if (kind == null) {
            return null;
        }
        Operand column = operands.exactly(expression);
        if (column != null) {
            return new ColumnKey(rowSchema, column.column(), "", Set.of());
        }
        CelRuntime.Program computation = cel.createProgram(checked);
        return new KeyPart() {
            @Override
            public Scalar.Kind kind() {
                return kind;
            }

            @Override
            public byte @Nullable [] read(Row row) {
                Object value = evaluate(computation, row, row);
                boolean isValue = value instanceof String
                        || value instanceof Number
                        || value instanceof Boolean
                        || value instanceof Instant;
                return isValue ? KeyBytes.of(requireNonNull(value), Set.of()) : null;
            }
        };
    }

    private CelAbstractSyntaxTree tree(CelExpr expression) {
        return CelAbstractSyntaxTree.newParsedAst(expression, parsed.getSource());
    }

    private String unparse(CelExpr expression) {
        return CelUnparserFactory.newUnparser().unparse(tree(expression));
    }

    List<Equality> equalities() {
        return equalities;
    }

    /** Whether equal keys alone make it true. */
    boolean isOnlyEqualities() {
        return isOnlyEqualities;
    }

    /** False also where a null, or an error such as a division by zero, leaves the answer unknown. */
    public boolean test(Row left, Row right) {
        return Boolean.TRUE.equals(evaluate(program, left, right));
    }

    private @Nullable Object evaluate(CelRuntime.Program computation, Row left, Row right) {
        try {
            return computation.eval(operands.values(left, right));
        } catch (CelEvaluationException unknown) {
            return null;
        }
    }
}
