// no-runtime-exception: safe class-invariants
// entry: EnumByName.valueOf
// disable: exploration,static-analysis,induction,summaries
// flags: --allow-own
public enum EnumByName { ON, OFF }
