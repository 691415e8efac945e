package dev.kmerge.cli;

import com.google.common.collect.Maps;
import dev.kmerge.problem.Nearest;
import dev.kmerge.spec.Format;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Reads a format by the name that topology files give it. */
final class FormatConverter implements CommandLine.ITypeConverter<Format> {
    @Override
    public Format convert(String name) {
        Map<String, Format> formats = Maps.uniqueIndex(List.of(Format.values()), Format::toString);
        Format format = formats.get(name);
        if (format == null) {
            throw new CommandLine.TypeConversionException(
                    "there is no format '" + name + "'. " + Nearest.hint(name, formats.keySet()));
        }
        return format;
    }
}
