package dev.kmerge.monitor;

import com.google.common.io.Resources;
import java.io.IOException;
import java.util.Map;

/** The files that the pages are made of. */
final class Assets {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    /** Resources by the path that they are served at. */
    static final Map<String, String> MONITOR = Map.of(
            "/", "monitor.html",
            "/monitor.js", "monitor.js",
            "/charts.js", "charts.js",
            "/text.js", "text.js",
            "/style.css", "style.css",
            "/icon.svg", "icon.svg",
            "/uplot.js", UPLOT + "uPlot.esm.js",
            "/uplot.css", UPLOT + "uPlot.min.css");

    static final Map<String, String> TRY_A_JOIN = Map.of(
            "/try", "try.html",
            "/try.js", "try.js",
            "/example/readings.csv", "example/readings.csv",
            "/example/stations.csv", "example/stations.csv");

    private Assets() {}

    static Reply read(String resource) throws IOException {
        String type = TYPES.getOrDefault(resource.substring(resource.lastIndexOf('.') + 1), "text/plain");
        return new Reply(
                200, type + "; charset=utf-8", Resources.toByteArray(Resources.getResource(Assets.class, resource)));
    }
}
