package dev.kmerge.plan;

import static java.util.Objects.requireNonNull;

import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.runtime.CelVariableResolver;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The columns that a condition names, each a CEL variable such as {@code left.temp}. */
final class Operands {
    private final Map<String, Operand> byName = new HashMap<>();
    private final Map<Long, Operand> byExpression = new HashMap<>();
    private final RowSchema left;
    private final RowSchema right;

    Operands(CelExpr condition, RowSchema left, RowSchema right) {
        this.left = left;
        this.right = right;
        CelNavigableExpr.fromExpr(condition)
                .allNodes()
                .filter(node -> node.getKind() == Kind.IDENT)
                .forEach(this::declare);
    }

    /** Follows {@code left.a.b} outwards from {@code left}, for as long as it names fields of records. */
    private void declare(CelNavigableExpr identifier) {
        String side = identifier.expr().ident().name();
        if (!side.equals("left") && !side.equals("right")) {
            return;
        }
        CelNavigableExpr node = identifier;
        ColumnPath column = null;
        while ((column == null || column.type().getType() == Schema.Type.RECORD)
                && node.parent()
                        .filter(parent -> parent.getKind() == Kind.SELECT
                                && !parent.expr().select().testOnly())
                        .isPresent()) {
            node = node.parent().orElseThrow();
            String name = (column == null ? "" : column.name() + ".")
                    + node.expr().select().field();
            column = ColumnPath.find(side.equals("left") ? left : right, name, "in 'where', '" + side + "'");
        }
        if (column == null) {
            throw new SchemaMismatch("in 'where', name a column as " + side + ".name, and test it for null with " + side
                    + ".name != null.");
        }
        byName.putIfAbsent(side + "." + column.name(), new Operand(side.equals("left"), column));
        Operand operand = requireNonNull(byName.get(side + "." + column.name()));
        byExpression.put(node.id(), operand);
        if (node.parent()
                .filter(parent -> parent.children().anyMatch(Operands::isNull))
                .isPresent()) {
            operand.allowNull();
        }
    }

    private static boolean isNull(CelNavigableExpr node) {
        return node.getKind() == Kind.CONSTANT && node.expr().constant().getKind() == CelConstant.Kind.NULL_VALUE;
    }

    Map<String, Operand> byName() {
        return byName;
    }

    /** The columns that an expression reads. */
    List<Operand> in(CelExpr expression) {
        return CelNavigableExpr.fromExpr(expression)
                .allNodes()
                .map(node -> byExpression.get(node.id()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** The column that the expression is, if it is nothing more. */
    @Nullable
    Operand exactly(CelExpr expression) {
        return byExpression.get(expression.id());
    }

    CelVariableResolver values(Row leftRow, Row rightRow) {
        return name -> {
            Operand operand = byName.get(name);
            return operand == null ? Optional.empty() : operand.read(operand.isLeft() ? leftRow : rightRow);
        };
    }
}
