package dev.kmerge.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.function.Supplier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Whom the registry's client trusts, and who it says it is, by the {@code schema.registry.ssl.} properties. */
final class Tls {
    private static final String TRUSTSTORE = "truststore";
    private static final String KEYSTORE = "keystore";

    private final Settings settings;
    private final Supplier<SSLSocketFactory> sockets = Suppliers.memoize(this::sockets);

    Tls(Settings settings) {
        this.settings = settings;
    }

    void secure(HttpURLConnection connection) {
        if (connection instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(sockets.get());
            if ("".equals(settings.prefixed("ssl.endpoint.identification.algorithm"))) {
                https.setHostnameVerifier((host, session) -> true);
            }
        }
    }

    private SSLSocketFactory sockets() {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store(TRUSTSTORE));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity(), trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new Failure("The schema.registry.ssl properties cannot be used: " + e.getMessage() + ".", e);
        }
    }

    private KeyManager @Nullable [] identity() throws GeneralSecurityException {
        if (isPem(KEYSTORE)) {
            throw new Misuse(
                    "schema.registry.ssl.keystore.type must be PKCS12 or JKS; only the truststore can be PEM.");
        }
        KeyStore store = store(KEYSTORE);
        if (store == null) {
            return null;
        }
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        char[] own = password("key");
        keys.init(store, own != null ? own : password(KEYSTORE));
        return keys.getKeyManagers();
    }

    private @Nullable KeyStore store(String role) throws GeneralSecurityException {
        String inline = settings.prefixed("ssl." + role + ".certificates");
        String location = settings.prefixed("ssl." + role + ".location");
        if (inline == null && Strings.isNullOrEmpty(location)) {
            return null;
        }
        // The JDK's PKCS12 store reads JKS files too.
        KeyStore store = KeyStore.getInstance("PKCS12");
        try (InputStream in = inline != null
                ? new ByteArrayInputStream(inline.getBytes(UTF_8))
                : new BufferedInputStream(Files.newInputStream(Path.of(location)))) {
            if (inline == null && !isPem(role)) {
                store.load(in, password(role));
                return store;
            }
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("trusted-" + store.size(), certificate);
            }
            return store;
        } catch (IOException e) {
            throw Failure.of("The registry's " + role + " " + location, e);
        }
    }

    private boolean isPem(String role) {
        return "PEM".equalsIgnoreCase(settings.prefixed("ssl." + role + ".type"));
    }

    private char @Nullable [] password(String role) {
        String password = settings.prefixed("ssl." + role + ".password");
        return password == null ? null : password.toCharArray();
    }
}
