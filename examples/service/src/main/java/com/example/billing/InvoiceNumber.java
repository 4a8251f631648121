package com.example.billing;

/** Such as 2024-17: the year, and a count within it. */
public record InvoiceNumber(int year, int sequence) {
    public InvoiceNumber {
        if (year < 2000 || year > 2999 || sequence < 1) {
            throw new IllegalArgumentException("no such invoice number");
        }
    }

    /** Reads the reference that a customer has typed on a bank transfer. */
    public static InvoiceNumber parse(String reference) {
        int dash = reference.indexOf('-');
        String year = reference.substring(0, dash);
        String sequence = reference.substring(dash + 1);
        try {
            return new InvoiceNumber(Integer.parseInt(year), Integer.parseInt(sequence));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("not an invoice number: " + reference, e);
        }
    }

    @Override
    public String toString() {
        return year + "-" + sequence;
    }
}
