package dev.kmerge.problem;

/** Bad usage or a bad topology file. The command exits 2. */
public final class Misuse extends Failure {
    private static final long serialVersionUID = 1;

    public Misuse(String sentence) {
        super(sentence);
    }
}
