package dev.kmerge.problem;

import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects what is wrong with one file, so that its author learns all of it at once. */
public final class Mistakes {
    private record Mistake(int line, String sentence) {}

    private final String file;
    private final Set<Mistake> found = new LinkedHashSet<>();

    /** Mistakes in the named file. With an empty name they are in options, and are told without a place. */
    public Mistakes(String file) {
        this.file = file;
    }

    public void add(int line, String sentence) {
        found.add(new Mistake(line, sentence));
    }

    public int count() {
        return found.size();
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw misuse();
        }
    }

    /** All that was found, a line each, in the order of the file. */
    public Misuse misuse() {
        return new Misuse(found.stream()
                .sorted(Comparator.comparingInt(Mistake::line))
                .map(mistake -> (file.isEmpty() ? "" : file + ":" + mistake.line() + ": ") + mistake.sentence())
                .collect(joining("\n")));
    }
}
