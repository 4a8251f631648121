package com.example.billing;

import java.time.LocalDate;

/** What a customer was charged, and has paid so far. */
public final class Invoice {
    private final InvoiceNumber number;
    private final LocalDate issued;
    private final PaymentTerms terms;
    private Money total = Money.ZERO;
    private Money paid = Money.ZERO;

    public Invoice(InvoiceNumber number, LocalDate issued, PaymentTerms terms) {
        if (issued.getYear() != number.year()) {
            throw new IllegalArgumentException("the number is of another year");
        }
        this.number = number;
        this.issued = issued;
        this.terms = terms;
    }

    public InvoiceNumber number() {
        return number;
    }

    public Money total() {
        return total;
    }

    public Money outstanding() {
        return total.minus(paid);
    }

    public LocalDate dueDate() {
        return terms.dueDate(issued);
    }

    public boolean isOverdue(LocalDate today) {
        return outstanding().isPositive() && today.isAfter(dueDate());
    }

    public void charge(Money amount) {
        if (paid.isPositive()) {
            throw new IllegalStateException("an invoice cannot change after a payment");
        }
        if (!amount.isPositive()) {
            throw new IllegalArgumentException("a charge must be positive");
        }
        total = total.plus(amount);
    }

    public void pay(Money amount) {
        if (!amount.isPositive() || amount.cents() > outstanding().cents()) {
            throw new IllegalArgumentException("a payment must be positive, and at most what is outstanding");
        }
        paid = paid.plus(amount);
    }
}
