package dev.kmerge.codec.registry;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls the registry until one of its addresses answers, or there is no more reason to wait. */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Duration FEW_SECONDS = Duration.ofSeconds(5);
    private static final Duration PATIENT_TIMEOUT = Duration.ofSeconds(30);
    private static final long FIRST_PAUSE_MS = 100;
    private static final long LONGEST_PAUSE_MS = 2000;

    private final Supplier<List<Address>> addresses;
    private final Http http;
    private final Credentials credentials;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile int preferred;
    private volatile boolean patient;

    Connection(Settings settings) {
        addresses = Suppliers.memoize(() -> addresses(Strings.nullToEmpty(settings.prefixed("url"))));
        http = new Http(new Tls(settings));
        credentials = new Credentials(settings, http);
    }

    private static List<Address> addresses(String urls) {
        if (urls.isBlank()) {
            throw new Failure("The format avro-confluent needs a schema registry; give --schema-registry-url.");
        }
        return Splitter.onPattern(",\\s*(?=https?://)")
                .splitToStream(urls)
                .map(url -> new Address(url, "--schema-registry-url"))
                .toList();
    }

    /** "The schema registry at ...", to begin a sentence with. */
    String name() {
        return "The schema registry at " + addresses.get().get(preferred);
    }

    void bePatient() {
        patient = true;
    }

    Http.Answer call(String path, @Nullable String body) {
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
            try {
                Http.Answer answer = callAny(path, body);
                warned.set(false);
                return answer;
            } catch (Outage outage) {
                String trouble = name() + " does not answer (" + outage.getMessage() + ")";
                Duration wait = Comparators.max(Duration.ofMillis(pause), outage.retryAfter());
                if (!patient && wait.plusNanos(System.nanoTime() - start).compareTo(FEW_SECONDS) > 0) {
                    throw new Failure(trouble + "; check --schema-registry-url.", outage);
                }
                if (patient && closed.getCount() > 0 && !warned.getAndSet(true)) {
                    LOG.warn("{}; records that need it wait until it does.", trouble);
                }
                if (closesWithin(wait)) {
                    throw new Failure(trouble + "; stopped waiting for it.", outage);
                }
            }
        }
    }

    private Http.Answer callAny(String path, @Nullable String body) throws Outage {
        List<Address> all = addresses.get();
        int first = preferred;
        for (int tried = 1; ; tried++) {
            int index = (first + tried - 1) % all.size();
            try {
                Http.Answer answer = callOne(all.get(index), path, body);
                preferred = index;
                return answer;
            } catch (Outage outage) {
                if (tried == all.size() || closed.getCount() == 0) {
                    throw outage;
                }
            }
        }
    }

    private Http.Answer callOne(Address address, String path, @Nullable String body) throws Outage {
        Duration timeout = patient && closed.getCount() > 0 ? PATIENT_TIMEOUT : FEW_SECONDS;
        Map<String, String> headers = credentials.headers(address, timeout);
        boolean known = headers.containsKey("Authorization");
        headers.put("Accept", MEDIA_TYPE + ", application/json");
        headers.put("Content-Type", MEDIA_TYPE);
        Http.Answer answer = http.send(address, path, headers, body, timeout);
        if (answer.status() == 401 || answer.status() == 403) {
            // The answer's own words are left out, as they may repeat the credentials.
            throw new Failure("The schema registry at " + address
                    + (known ? " refused the credentials" : " wants credentials") + " for " + path + " (HTTP "
                    + answer.status() + "); check basic.auth.user.info or bearer.auth.token.");
        }
        return answer;
    }

    private boolean closesWithin(Duration wait) {
        try {
            return closed.await(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    void close() {
        closed.countDown();
        http.abandon();
    }
}
