package dev.kmerge.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The Chromium on the PATH. Without one its tests are skipped, or fail under -Dkmerge.browser.required. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser() {
        Optional<File> chromium = onPath("chromium");
        Optional<File> chromedriver = onPath("chromedriver");
        boolean isInstalled = chromium.isPresent() && chromedriver.isPresent();
        assumeTrue(isInstalled || Boolean.getBoolean("kmerge.browser.required"), "there is no Chromium");
        assertThat(isInstalled).as("chromium and chromedriver are on the PATH").isTrue();
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow())
                .addArguments("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1280,1400")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-quic")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // or it does not start
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver.orElseThrow())
                        .build(),
                options);
    }

    private static Optional<File> onPath(String program) {
        return Splitter.on(File.pathSeparator)
                .splitToStream(System.getenv("PATH"))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
    }

    static ConditionFactory soon() {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .ignoreExceptions();
    }

    void open(String url) {
        complaints();
        driver.get(url);
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** The visible text of each element that the selector finds, with its lines and cells joined by spaces. */
    List<String> texts(String selector) {
        List<?> texts = (List<?>) script(
                "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)",
                selector);
        return texts.stream()
                .map(text -> text.toString().replaceAll("\\s+", " ").strip())
                .toList();
    }

    void awaitTexts(String selector, String... expected) {
        soon().untilAsserted(() -> assertThat(texts(selector)).as(selector).containsExactly(expected));
    }

    Object script(String source, Object... arguments) {
        return driver.executeScript(source, arguments);
    }

    /** What the console got since the last call: script errors, failed requests and breaches of the CSP. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    void assertFitsAPhone() {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 360, "height", 800, "deviceScaleFactor", 1, "mobile", false));
        soon().untilAsserted(() -> assertThat((Long) script("return document.documentElement.scrollWidth"))
                .isLessThanOrEqualTo(360));
        driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    @Override
    public void close() {
        driver.quit();
    }
}
