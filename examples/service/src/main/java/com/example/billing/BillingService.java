package com.example.billing;

import java.time.LocalDate;
import java.util.List;
import java.util.logging.Logger;

/** Takes payments, and works out what customers owe. */
public final class BillingService {
    private static final Logger LOG = Logger.getLogger(BillingService.class.getName());
    private static final int LATE_FEE_PERCENT = 2;

    private final InvoiceRepository invoices;

    public BillingService(InvoiceRepository invoices) {
        this.invoices = invoices;
    }

    /** Returns what is left to pay. */
    public Money recordPayment(InvoiceNumber number, Money amount) {
        Invoice invoice = invoices.find(number).get();
        invoice.pay(amount);
        invoices.save(invoice);
        LOG.info("received " + amount + " for " + number);
        return invoice.outstanding();
    }

    public Money lateFee(InvoiceNumber number, LocalDate today) {
        Invoice invoice = invoices.find(number).orElseThrow(() -> new IllegalArgumentException("no such invoice"));
        return invoice.isOverdue(today) ? invoice.outstanding().percent(LATE_FEE_PERCENT) : Money.ZERO;
    }

    public Money balance(long customerId) {
        Money sum = Money.ZERO;
        for (Invoice invoice : invoices.findByCustomer(customerId)) {
            sum = sum.plus(invoice.outstanding());
        }
        return sum;
    }

    public Money averageInvoice(long customerId) {
        List<Invoice> all = invoices.findByCustomer(customerId);
        Money sum = Money.ZERO;
        for (Invoice invoice : all) {
            sum = sum.plus(invoice.total());
        }
        return Money.ofCents(sum.cents() / all.size());
    }
}
