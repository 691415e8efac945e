package dev.kmerge.demo;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterators;
import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.unmatched.replay.Replay;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;

/** What the demo does and says, step by step. After the last step the stations go on reporting. */
public final class Story implements AutoCloseable {
    private static final Duration PACE = Duration.ofMillis(700);
    /** Long enough for the monitor page to show that ridge would match. */
    private static final Duration TIME_TO_LOOK = Duration.ofSeconds(4);

    private static final String MISSPELT = "coast ";
    private static final List<String> REPORTING = List.of("coast", "hill", "valley", "ridge", MISSPELT);

    /** The next step begins once the job has shown what this one announced. */
    private record Step(String words, Runnable action, BooleanSupplier shown) {}

    private final Feeder feeder;
    private final Echo echo;
    private final PrintWriter narration;
    private final Runnable replayRidge;
    private final Iterator<Step> steps;
    private final Iterator<String> reporters = Iterators.cycle(REPORTING);
    private final Stopwatch sinceReading = Stopwatch.createStarted();
    private final Stopwatch sinceStep = Stopwatch.createStarted();
    private BooleanSupplier shown = () -> true;

    /** Creates the job's input topics, and registers the first stations. */
    public Story(Cluster cluster, Plan plan, Formats formats, PrintWriter rows, PrintWriter narration) {
        this.narration = narration;
        feeder = new Feeder(cluster, plan.job());
        echo = new Echo(cluster, plan, rows);
        replayRidge = () -> Replay.run(plan, formats, cluster, new Replay.Selection("ridge", null), false);
        feeder.register("coast", 5, "lowland");
        feeder.register("hill", 450, "upland");
        feeder.register("valley", 120, "lowland");
        feeder.register("lake", 300, "upland");
        narration.println("Four stations are registered: coast, hill, valley and lake.");
        steps = steps().iterator();
    }

    private List<Step> steps() {
        return List.of(
                new Step(
                        "Readings come in. Those from coast, hill and valley leave with their station's columns.",
                        () -> REPORTING.forEach(feeder::measure),
                        () -> echo.saw("both", "coast", "hill", "valley")),
                new Step(
                        "Others come from ridge, which is not registered, and from a misspelt \"coast \". They wait for\n"
                                + "their station in vain, then leave as left_only, each with a dead letter.",
                        () -> {},
                        () -> echo.saw("left_only", "ridge", MISSPELT) && echo.saw("no_match", "ridge", MISSPELT)),
                new Step(
                        "Now ridge is registered. Its readings start to match, those still waiting too.",
                        () -> {
                            feeder.register("ridge", 820, "upland");
                            feeder.measure("ridge");
                        },
                        () -> echo.saw("both", "ridge") && sinceStep.elapsed().compareTo(TIME_TO_LOOK) >= 0),
                new Step(
                        "Its earlier readings are still dead letters, which would match now. One command joins them again:\n  "
                                + Replay.command(DemoFiles.TOPOLOGY, "ridge"),
                        replayRidge,
                        () -> echo.saw(Echo.REPLAYED, "ridge")),
                new Step("The feed goes on, and only \"coast \" still misses. Ctrl-C stops it.", () -> {}, () -> true));
    }

    /** Moves the story on by a moment. */
    public void advance() {
        if (steps.hasNext() && shown.getAsBoolean()) {
            Step step = steps.next();
            narration.println("\n" + step.words());
            step.action().run();
            sinceStep.reset().start();
            shown = step.shown();
        }
        if (sinceReading.elapsed().compareTo(PACE) >= 0) {
            sinceReading.reset().start();
            feeder.measure(reporters.next());
        }
        echo.poll();
    }

    @Override
    public void close() {
        echo.close();
        feeder.close();
    }
}
