package dev.kmerge.unmatched.dryrun;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;

/** Work on a thread of its own, beside the caller's. */
public final class BackgroundWork {
    private static final ThreadFactory THREADS = new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("kmerge-unmatched-%d")
            .build();

    private BackgroundWork() {}

    public static CompletableFuture<Void> run(Runnable work) {
        return CompletableFuture.runAsync(work, task -> THREADS.newThread(task).start());
    }

    /** Waits for the work to end, well or not, so that the stores it uses may be closed. */
    public static void finish(CompletableFuture<Void> work) {
        work.handle((_, thrown) -> true).join();
    }
}
