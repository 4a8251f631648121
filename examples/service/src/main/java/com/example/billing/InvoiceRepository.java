package com.example.billing;

import java.util.List;
import java.util.Optional;

/** Where invoices are kept. The application supplies it. */
public interface InvoiceRepository {
    Optional<Invoice> find(InvoiceNumber number);

    List<Invoice> findByCustomer(long customerId);

    void save(Invoice invoice);
}
