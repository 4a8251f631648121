package com.example.billing;

import java.time.LocalDate;

/** When an invoice must be paid. */
public enum PaymentTerms {
    ON_RECEIPT,
    NET_30,
    END_OF_NEXT_MONTH;

    LocalDate dueDate(LocalDate issued) {
        if (this == ON_RECEIPT) {
            return issued;
        }
        if (this == NET_30) {
            return issued.plusDays(30);
        }
        return issued.plusMonths(1).withDayOfMonth(issued.lengthOfMonth());
    }
}
