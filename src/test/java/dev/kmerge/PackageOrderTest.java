package dev.kmerge;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
    private static final List<String> ORDER = Splitter.on(' ')
            .splitToList(
                    "problem spec codec"
                            + " plan join.store join.source join.table join.deadletter join.metrics join.index join.pending join.operator"
                            + " admin streams.state streams.gate streams.topology streams.client streams.run"
                            + " files.read files.infer files.merge files.transfer broker"
                            + " unmatched.store unmatched.letters unmatched.dryrun unmatched.report unmatched.replay reset monitor demo api cli");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("test-classes"))
            .importPackages("dev.kmerge");

    /** JSON and the registry are parts of the codec: they use it, and it uses them. */
    private static String[] packages(List<String> names) {
        return names.stream()
                .flatMap(name ->
                        name.equals("codec") ? Stream.of(name, "codec.json", "codec.registry") : Stream.of(name))
                .map(name -> "dev.kmerge." + name)
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasAPlaceInTheOrder() {
        classes()
                .that()
                .doNotHaveSimpleName("package-info")
                .should()
                .resideInAnyPackage(packages(ORDER))
                .check(PRODUCT);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        for (int i = 1; i < ORDER.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(ORDER.subList(0, i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(List.of(ORDER.get(i))))
                    .check(PRODUCT);
        }
    }

    @Test
    void theJoinKnowsNothingOfKafka() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(ORDER.subList(0, ORDER.indexOf("admin"))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "kafka..")
                .check(PRODUCT);
    }

    @Test
    void anOperatorDoesNotKnowItsChain() {
        noClasses()
                .that()
                .resideInAPackage("dev.kmerge.join..")
                .and()
                .haveNameNotMatching(".*JoinChain.*")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("JoinChain")
                .check(PRODUCT);
    }
}
