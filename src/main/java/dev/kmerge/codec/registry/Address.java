package dev.kmerge.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.kmerge.problem.Misuse;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A URL, taken apart so that its password cannot reach a message. */
final class Address {
    // Not java.net.URI, which refuses the underscores of container names and quotes the whole text when it does.
    private static final Pattern FORM =
            Pattern.compile("(?i)(https?://)(?:(.*)@)?((?:[\\w.-]+|\\[[\\da-f:.]+])(?::\\d{1,5})?(?:/[^@?#\\s]*)?)");

    private final String url;
    private final String userInfo;

    Address(String text, String property) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw new Misuse(property + " must be a URL such as http://localhost:8081.");
        }
        url = parts.group(1) + CharMatcher.is('/').trimTrailingFrom(parts.group(3));
        try {
            userInfo = URLDecoder.decode(Strings.nullToEmpty(parts.group(2)).replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new Misuse("A % in the user or password of " + property + " must be written %25.");
        }
    }

    /** {@code user:password}, or empty. */
    String userInfo() {
        return userInfo;
    }

    @Override
    public String toString() {
        return url;
    }
}
