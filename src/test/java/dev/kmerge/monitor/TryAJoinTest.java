package dev.kmerge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kmerge.monitor.TryAJoin.Question;
import dev.kmerge.monitor.TryAJoin.Upload;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TryAJoinTest {
    private final Monitor monitor = MonitorTest.onLoopback();

    @BeforeEach
    void offer() {
        monitor.offerTryAJoin();
    }

    @AfterEach
    void close() {
        monitor.close();
    }

    private static String question(String left, String right, String how) {
        return new String(
                Json.write(new Question(
                        new Upload("a.csv", left), new Upload("b.csv", right), List.of("k"), List.of("k"), how)),
                UTF_8);
    }

    private Answer post(String body) throws IOException {
        return Answer.to(monitor, "POST /try/join", body, "Host: localhost:1", "Origin: http://localhost:1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"Origin: http://other.example", "Origin: http://localhost:2", "Origin: null", "Accept: */*"})
    void onlyItsOwnPageMayCallIt(String header) throws IOException {
        assertThat(Answer.to(
                                monitor,
                                "POST /try/join",
                                question("k\n1\n", "k\n1\n", "left"),
                                "Host: localhost:1",
                                header)
                        .status())
                .isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "[1]", "null", "{\"left\": {\"name\": \"a\"}}"})
    void aBrokenRequestGetsASentence(String body) throws IOException {
        Answer answer = post(body);
        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.body()).contains("not the JSON");
    }

    @Test
    void thePageStatesTheLimitThatIsKept() throws IOException {
        int megabytes = TryAJoin.LARGEST_FILE / 1_000_000;
        assertThat(Answer.get(monitor, "/try").body())
                .contains("data-megabytes=\"" + megabytes + "\">" + megabytes + " MB");
        assertThat(post(question("k\n" + "é".repeat(TryAJoin.LARGEST_FILE / 2), "k\n1\n", "left"))
                        .body())
                .contains("a.csv is over " + megabytes + " MB");
    }

    @Test
    void keysThatMultiplyWithoutEndAreRefused() throws IOException {
        String file = "k\n" + "x\n".repeat(20_000);
        assertThat(post(question(file, file, "outer")).body()).contains("over 1,000,000 rows");
    }

    @Test
    void allRowsAreCountedButOnlyTheFirstShown() throws IOException {
        JsonNode result = new ObjectMapper()
                .readTree(post(question("k,v\n" + "x,1\n".repeat(300) + "y,2\n", "k,w\nx,3\nz,4\nz,5\n", "inner"))
                        .body());
        assertThat(result.get("rows")).hasSize(200);
        assertThat(Stream.of("inner", "left", "right", "outer")
                        .map(how -> result.get("rowsByHow").get(how).asInt()))
                .containsExactly(300, 301, 302, 303);
    }
}
