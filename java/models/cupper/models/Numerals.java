package cupper.models;

import java.text.DecimalFormatSymbols;
import java.util.Locale;

/** The symbols of numbers in English. Asking the JDK's locale providers for them takes millions of instructions. */
final class Numerals {
    private Numerals() {}

    private static boolean isEnglish(Locale locale) {
        return locale.equals(Locale.US) || locale.equals(Locale.ROOT) || locale.equals(Locale.ENGLISH);
    }

    static DecimalFormatSymbols of(Locale locale) {
        return isEnglish(locale) ? new DecimalFormatSymbols(locale) : DecimalFormatSymbols.getInstance(locale);
    }

    static void initialise(DecimalFormatSymbols symbols, Locale locale) {
        if (!isEnglish(locale)) {
            Vm.call("java/text/DecimalFormatSymbols.initialize", symbols, locale);
            return;
        }
        Vm.set(symbols, "locale", locale);
        Vm.set(symbols, "zeroDigit", '0');
        Vm.set(symbols, "digit", '#');
        Vm.set(symbols, "patternSeparator", ';');
        Vm.set(symbols, "decimalSeparator", '.');
        Vm.set(symbols, "monetarySeparator", '.');
        Vm.set(symbols, "groupingSeparator", ',');
        Vm.set(symbols, "monetaryGroupingSeparator", ',');
        Vm.set(symbols, "minusSign", '-');
        Vm.set(symbols, "minusSignText", "-");
        Vm.set(symbols, "percent", '%');
        Vm.set(symbols, "percentText", "%");
        Vm.set(symbols, "perMill", '\u2030');
        Vm.set(symbols, "perMillText", "\u2030");
        Vm.set(symbols, "exponential", 'E');
        Vm.set(symbols, "exponentialSeparator", "E");
        Vm.set(symbols, "infinity", "\u221e");
        Vm.set(symbols, "NaN", "NaN");
    }
}
