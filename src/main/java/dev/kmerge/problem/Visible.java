package dev.kmerge.problem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** Spells users' text so that every character of it shows, and none acts on a terminal or a shell. */
public final class Visible {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./:@%+,=-]+");

    private Visible() {}

    /** Whether the character leaves no mark of its own. */
    public static boolean isBlank(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SPACE_SEPARATOR,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }

    /** A key as it is or, where it is empty or has blanks, in double quotes with JSON's escapes. */
    public static String key(String key) {
        boolean isPlain = !key.isEmpty()
                && !key.startsWith("\"")
                && !key.equals("-")
                && key.codePoints().noneMatch(Visible::isBlank);
        return isPlain ? key : '"' + text(key.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
    }

    /** A sentence with JSON's escapes for all blanks but the space. */
    public static String text(String text) {
        return escape(text, c -> switch (c) {
            case '\t' -> "\\t";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            default ->
                Character.toString(c).chars().mapToObj("\\u%04x"::formatted).collect(joining());
        });
    }

    /** One word of a shell command. */
    public static String shellWord(String word) {
        if (PLAIN_WORD.matcher(word).matches()) {
            return word;
        } else if (text(word).equals(word)) {
            return "'" + word.replace("'", "'\\''") + "'";
        }
        HexFormat bytes = HexFormat.of().withPrefix("\\x");
        String quoted = word.replace("\\", "\\\\").replace("'", "\\'");
        return "$'" + escape(quoted, c -> bytes.formatHex(Character.toString(c).getBytes(UTF_8))) + "'";
    }

    private static String escape(String text, IntFunction<String> spelling) {
        return text.codePoints()
                .mapToObj(c -> c != ' ' && isBlank(c) ? spelling.apply(c) : Character.toString(c))
                .collect(joining());
    }
}
