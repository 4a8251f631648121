package com.example.billing;

/** An amount of euros, held in cents. */
public final class Money {
    public static final Money ZERO = new Money(0);

    /** Ten billion euros. Below this, no sum or product here overflows a long. */
    private static final long LIMIT = 1_000_000_000_000L;

    private final long cents;

    private Money(long cents) {
        if (cents < -LIMIT || cents > LIMIT) {
            throw new ArithmeticException("the amount is out of range");
        }
        this.cents = cents;
    }

    public static Money ofCents(long cents) {
        return new Money(cents);
    }

    public long cents() {
        return cents;
    }

    public boolean isPositive() {
        return cents > 0;
    }

    public Money plus(Money other) {
        return new Money(cents + other.cents);
    }

    public Money minus(Money other) {
        return new Money(cents - other.cents);
    }

    public Money times(int quantity) {
        if (quantity < 0 || quantity > 10_000) {
            throw new IllegalArgumentException("the quantity must be from 0 to 10,000");
        }
        return new Money(cents * quantity);
    }

    /** Rounds half a cent away from zero. */
    public Money percent(int rate) {
        if (rate < 0 || rate > 100) {
            throw new IllegalArgumentException("the rate must be from 0 to 100");
        }
        long half = cents < 0 ? -50 : 50;
        return new Money((cents * rate + half) / 100);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Money money && cents == money.cents;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(cents);
    }

    @Override
    public String toString() {
        long size = Math.abs(cents);
        return (cents < 0 ? "-" : "") + size / 100 + (size % 100 < 10 ? ".0" : ".") + size % 100 + " EUR";
    }
}
