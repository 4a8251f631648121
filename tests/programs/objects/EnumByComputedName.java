// no-runtime-exception: unknown unsupported exploration is disabled
// entry: EnumByComputedName.of
// disable: exploration,static-analysis,induction,summaries
// flags: --allow-own
public enum EnumByComputedName {
    ON;

    public static EnumByComputedName of(String name) { return valueOf(name.trim()); }
}
