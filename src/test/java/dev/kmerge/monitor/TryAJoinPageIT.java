package dev.kmerge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TryAJoinPageIT {
    @AutoClose
    private static Browser browser;

    @AutoClose
    private final Monitor monitor = MonitorTest.onLoopback();

    @TempDir
    Path folder;

    @BeforeAll
    static void launch() {
        browser = new Browser();
    }

    @BeforeEach
    void open() {
        monitor.offerTryAJoin();
        browser.open(monitor.url() + "try");
    }

    private void upload(String side, byte[] content) throws IOException {
        browser.find("#" + side + " input")
                .sendKeys(Files.write(folder.resolve(side + ".csv"), content).toString());
    }

    @Test
    void theExampleShowsAllFourJoins() {
        browser.find("#example").click();
        browser.awaitTexts("#how label", "inner 6 rows", "left 8 rows", "right 7 rows", "outer 9 rows");
        browser.awaitTexts("tr.left_only", "ridge Mon 6.4 null null left_only", "ridge Tue 5.9 null null left_only");
        browser.awaitTexts("#repeated", "valley is on 2 rows: lines 3, 4");

        browser.find("[value=outer]").click();
        browser.awaitTexts("tr.right_only", "harbour null null West 2 right_only");
        assertThat(Stream.of("both", "left_only", "right_only")
                        .map(side -> browser.find("tr." + side).getCssValue("background-color")))
                .doesNotHaveDuplicates();
        assertThat(browser.find("#topology pre").getText()).contains("on: station", "how: outer");
        browser.assertFitsAPhone();
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void uploadsAreJoinedOnEveryPairAndStayText() throws IOException {
        upload("left", "id,day,<b>note</b>\n1,Mon,<img src=x>\n1,Tue,é\n".getBytes(UTF_8));
        browser.awaitTexts("#left p", "left.csv");
        browser.script("""
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([arguments[0]], 'right.csv'));
                document.getElementById('right').dispatchEvent(new DragEvent('drop', {dataTransfer}));
                """, "id,weekday\n1,Mon\n");
        browser.awaitTexts("#counts .both", "2 both");

        browser.find("#add").click();
        browser.awaitTexts(
                "#rows tr",
                "id day <b>note</b> weekday _merge",
                "1 Mon <img src=x> Mon both",
                "1 Tue é null left_only");
        assertThat(browser.texts("#rows img, #rows b")).isEmpty();

        browser.find("#pairs > :last-child [aria-label=left_on] :last-child").click();
        browser.awaitTexts("#counts .both", "0 both");
        browser.find("#pairs > :last-child button").click();
        browser.awaitTexts("#counts .both", "2 both");
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void aFileThatCannotBeTakenGetsASentence() throws IOException {
        upload("left", new byte[TryAJoin.LARGEST_FILE + 1]);
        browser.awaitTexts("#problem", "left.csv is over 2 MB; join it with 'kmerge merge', which has no such limit.");
        upload("left", "id\ncafé\n".getBytes(StandardCharsets.ISO_8859_1));
        browser.awaitTexts("#problem", "left.csv is not UTF-8 text; join it with 'kmerge merge --encoding'.");
        upload("left", "id\n1\n".getBytes(UTF_8));
        upload("right", new byte[0]);
        browser.awaitTexts("#problem", "right.csv is empty.");
    }
}
