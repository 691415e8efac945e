package dev.kmerge.problem;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** A failure whose message is all that the user needs. The command exits 1. */
public class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Failure(String sentence) {
        super(sentence);
    }

    public Failure(String sentence, Throwable cause) {
        super(sentence, cause);
    }

    /** Says why a file could not be read or written, in words where Java only has a class name. */
    public static Failure of(Object file, IOException cause) {
        String why;
        if (cause instanceof NoSuchFileException) {
            why = "there is no such file";
        } else if (cause instanceof AccessDeniedException) {
            why = "permission denied";
        } else if (cause instanceof CharacterCodingException) {
            why = "it is not UTF-8 text";
        } else {
            why = cause.getMessage();
        }
        return new Failure(file + ": " + why + ".", cause);
    }
}
