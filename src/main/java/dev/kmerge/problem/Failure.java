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
        String why = switch (cause) {
            case NoSuchFileException _ -> "there is no such file";
            case AccessDeniedException _ -> "permission denied";
            case CharacterCodingException _ -> "it is not UTF-8 text";
            default -> cause.getMessage();
        };
        return new Failure(file + ": " + why + ".", cause);
    }
}
