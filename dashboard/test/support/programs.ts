// The Java programs that several tests use.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Files, folderWith, ROOT, run } from "./server";

/** Reads a program of the server's own tests. */
export const fixture = (name: string): Files => ({ [name]: readFileSync(join(ROOT, "tests/fixtures/jobs", name)) });

/** Its first method is safe, and its second is not. */
export const STATS = `public class Stats {
    public static int first(int[] values) {
        return values.length == 0 ? 0 : values[0];
    }

    public static int average(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum / values.length;
    }
}
`;

/** Its paths merge after each `if`, and it fails for one choice of them all. */
export const FARE = `import org.sosy_lab.sv_benchmarks.Verifier;

public class Fare {
    static int surcharge(int bags) {
        if (bags == 3) {
            return 4;
        }
        return 0;
    }

    public static void main(String[] args) {
        int fare = 0;
        int night = Verifier.nondetInt();
        if (night == 100) fare += 1;
        int express = Verifier.nondetInt();
        if (express == 113) fare += 2;
        int luggage = Verifier.nondetInt();
        fare += surcharge(luggage);
        assert fare != 6 : "<img src=x onerror=alert(1)>";
    }
}
`;

/** Has a finding, a proof, and a method that no budget decides. */
export const SHOP: Files = {
  "com/acme/cart/Cart.java": `package com.acme.cart;

public class Cart {
    private final int[] prices = new int[2];
    private int size;

    public void add(int price) {
        prices[size++] = price;
    }

    public int size() {
        return size;
    }
}
`,
  "com/acme/tax/Tax.java": `package com.acme.tax;

public class Tax {
    public static int share(int total, int people) {
        return total / people;
    }

    public static void audit() {
        long state = 1;
        while (true) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            assert state != 7;
        }
    }
}
`,
};

/** Compiles sources into the folder `classes`, with the names of their variables. */
export async function compile(sources: Files, classes: string, ...flags: string[]): Promise<void> {
  await run("javac", ["-g", "-d", classes, ...flags, ...Object.keys(sources)], { cwd: folderWith(sources) });
}

/** Returns the folder of a Maven project that has been built. */
export async function builtProject(sources: Files, ...flags: string[]): Promise<string> {
  const placed = Object.entries(sources).map(([name, text]) => [`src/main/java/${name}`, text]);
  const folder = folderWith({ "pom.xml": "<project/>", ...Object.fromEntries(placed) });
  await compile(sources, join(folder, "target/classes"), ...flags);
  return folder;
}

export async function jarOf(sources: Files): Promise<Buffer> {
  const [classes, jar] = [folderWith(), join(folderWith(), "out.jar")];
  await compile(sources, classes);
  await run("jar", ["cf", jar, ...readdirSync(classes)], { cwd: classes });
  return readFileSync(jar);
}

/** A class of safe methods, one on each line. */
export function manyMethods(name: string, methods: number): string {
  const lines = Array.from({ length: methods }, (_, n) => `    public static int m${n}(int x) { return x + ${n}; }`);
  return `public class ${name} {\n${lines.join("\n")}\n}\n`;
}
