package dev.kmerge.codec.registry;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A fresh self-signed certificate for 127.0.0.1, in a store that serves as keystore and truststore. */
public record Certificates(Path store) {
    public static final String PASSWORD = "store-sesame";

    public static Certificates in(Path folder) throws Exception {
        Path store = folder.resolve("loopback.p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString()));
        command.addAll(Splitter.on(' ')
                .splitToList(
                        "-genkeypair -alias loopback -keyalg EC -dname CN=loopback -ext san=ip:127.0.0.1 -storepass "
                                + PASSWORD));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        return new Certificates(store);
    }

    private KeyStore load() throws Exception {
        return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    }

    public String pem() throws Exception {
        return "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder()
                        .encodeToString(load().getCertificate("loopback").getEncoded())
                + "\n-----END CERTIFICATE-----\n";
    }

    public SSLContext context() throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(load(), PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(load());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    /** The properties of both stores, each name after this prefix. */
    public Map<String, String> properties(String prefix) {
        return new HashMap<>(Map.of(
                prefix + "ssl.keystore.location",
                store.toString(),
                prefix + "ssl.keystore.password",
                PASSWORD,
                prefix + "ssl.truststore.location",
                store.toString(),
                prefix + "ssl.truststore.password",
                PASSWORD));
    }
}
