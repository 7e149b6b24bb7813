for (;;); // An app's entry is no part of its kit.
