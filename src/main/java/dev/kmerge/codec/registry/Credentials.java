package dev.kmerge.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The headers that tell the registry who is calling. */
final class Credentials {
    private static final String BASIC_SOURCE = "basic.auth.credentials.source";
    private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
    private static final String ISSUER = "bearer.auth.issuer.endpoint.url";
    private static final String TOKEN = "bearer.auth.token";
    private static final String USER_INFO = "basic.auth.user.info";

    private final Settings settings;
    private final Http http;
    private String issued = "";
    private long renewAt = System.nanoTime();

    Credentials(Settings settings, Http http) {
        this.settings = settings;
        this.http = http;
    }

    Map<String, String> headers(Address registry, Duration timeout) throws Outage {
        Map<String, String> headers = new HashMap<>();
        String token = token(timeout);
        if (!token.isEmpty()) {
            headers.put("Authorization", "Bearer " + token);
            headers.put("target-sr-cluster", settings.get("bearer.auth.logical.cluster"));
            headers.put("Confluent-Identity-Pool-Id", settings.get("bearer.auth.identity.pool.id"));
            headers.values().removeIf(String::isEmpty);
        } else if (!userInfo(registry).isEmpty()) {
            headers.put("Authorization", basic(userInfo(registry)));
        }
        if (!headers.values().stream().allMatch(CharMatcher.inRange(' ', '~')::matchesAllOf)) {
            throw new Misuse("A bearer.auth property holds a character that an HTTP header cannot.");
        }
        return headers;
    }

    private String userInfo(Address registry) {
        return switch (settings.get(BASIC_SOURCE).toUpperCase(Locale.ROOT)) {
            case "" -> registry.userInfo().isEmpty() ? settings.get(USER_INFO) : registry.userInfo();
            case "URL" -> registry.userInfo();
            case "USER_INFO" -> settings.required(USER_INFO, BASIC_SOURCE + "=USER_INFO");
            case "SASL_INHERIT" -> jaasOption("username") + ":" + jaasOption("password");
            default -> throw new Misuse(BASIC_SOURCE + " must be URL, USER_INFO or SASL_INHERIT.");
        };
    }

    private String jaasOption(String name) {
        Matcher option = Pattern.compile("\\s" + name + "\\s*=\\s*(?:([\"'])((?:\\\\.|[^\\\\])*?)\\1|([^\\s;]+))")
                .matcher(settings.get("sasl.jaas.config"));
        if (!option.find()) {
            throw new Misuse(BASIC_SOURCE + "=SASL_INHERIT needs a " + name + " in sasl.jaas.config.");
        }
        return option.group(2) != null ? option.group(2).replaceAll("\\\\(.)", "$1") : option.group(3);
    }

    private static String basic(String userInfo) {
        return "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
    }

    private String token(Duration timeout) throws Outage {
        return switch (settings.get(BEARER_SOURCE).toUpperCase(Locale.ROOT)) {
            case "" -> settings.get(TOKEN);
            case "STATIC_TOKEN" -> settings.required(TOKEN, BEARER_SOURCE + "=STATIC_TOKEN");
            case "OAUTHBEARER" -> issuedToken(timeout);
            default -> throw new Misuse(BEARER_SOURCE + " must be STATIC_TOKEN or OAUTHBEARER.");
        };
    }

    /** A token by OAuth's client credentials grant, renewed halfway through its life. */
    private synchronized String issuedToken(Duration timeout) throws Outage {
        if (System.nanoTime() - renewAt < 0) {
            return issued;
        }
        String by = BEARER_SOURCE + "=OAUTHBEARER";
        Address issuer = new Address(settings.required(ISSUER, by), ISSUER);
        String client = settings.required("bearer.auth.client.id", by) + ":"
                + settings.required("bearer.auth.client.secret", by);
        String scope = settings.get("bearer.auth.scope");
        Http.Answer answer = http.send(
                issuer,
                settings.get(ISSUER).endsWith("/") ? "/" : "",
                Map.of(
                        "Authorization",
                        basic(client),
                        "Content-Type",
                        "application/x-www-form-urlencoded",
                        "Accept",
                        "application/json"),
                "grant_type=client_credentials" + (scope.isEmpty() ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8)),
                timeout);
        issued = answer.body().path("access_token").asText();
        if (issued.isEmpty()) {
            throw new Failure(issuer + " gave no token for the schema registry (HTTP " + answer.status()
                    + "); check bearer.auth.client.id and bearer.auth.client.secret.");
        }
        renewAt = System.nanoTime()
                + TimeUnit.SECONDS.toNanos(answer.body().path("expires_in").asInt()) / 2;
        return issued;
    }
}
