"""The names of people and companies. Any first part goes with any second."""
# ruff: noqa: SIM905

FIRST_NAMES = (
    "Aisha Alma Amir Anders Anika Arjun Beatriz Bilal Bruno Camille Carlos Chiara Dalia Darius Declan Diego "
    "Elena Elias Emeka Esther Farid Fatima Felix Freya Gareth Greta Hamid Hannah Hiro Imogen Ines Ivo Jamal "
    "Joanna Jonas Kamala Kenji Kirsten Kwame Laila Leon Lucia Malik Mara Mateo Mei Nadia Naomi Nikhil Odette "
    "Olga Oscar Paolo Petra Priya Rafael Rhys Rosa Samir Sanne Selin Sofia Stefan Tariq Tessa Tomas Uma "
    "Valerie Viktor Wanda Wei Xavier Yara Yusuf Zainab Zoe"
).split()

LAST_NAMES = (
    "Abara Achterberg Adeyemi Alvarez Baptiste Becker Bianchi Brennan Castillo Chaudhry Costa Dahl "
    "Delgado Dimitrov Dubois Eriksen Farouk Ferreira Fischer Gallagher Gupta Haddad Hartley Hoang Ibrahim "
    "Iyer Jansen Kaplan Keane Khalil Kimura Kovacs Kowalski Larsen Lindqvist Lombardi Mahlangu Marsh "
    "Mendes Moreau Murphy Nakamura Navarro Novak Nwosu Okafor Oliveira Osei Pandey Park Petrov Quinn "
    "Rahman Reyes Rossi Sandhu Santos Schmidt Sharma Sorensen Suzuki Tanaka Thornton Torres Underwood "
    "Vance Varga Walsh Weber Whitlock Yamada Yilmaz Zhang Zielinski "
).split()

COMPANY_STEMS = (
    "Alder Ashgrove Beacon Birchwood Bluefin Bramley Cobalt Copperfield Crestline Dunmore Eastgate Elmstead "
    "Fairway Fenwick Foxglove Granite Halcyon Harbourside Ironbridge Juniper Kestrel Kingsway Lakeland "
    "Larkspur Linden Marlow Meridian Millbrook Northwind Oakhurst Orion Pinnacle Quayside Redwood Ridgeway "
    "Rowan Saltmarsh Silverline Stonebridge Summit Thistle Trident Vantage Westbrook Willow Yardley"
).split()

COMPANY_ENDINGS = (
    "Group",
    "Holdings",
    "Partners",
    "Trading",
    "Services",
    "International",
    "Ltd",
    "& Co",
    "Enterprises",
    "Associates",
)

#: The two lists that each kind of name is drawn from.
NAME_PARTS = {"person": (FIRST_NAMES, LAST_NAMES), "company": (COMPANY_STEMS, COMPANY_ENDINGS)}

# These are kept for examples, so no drawn address or number is anyone's.
MAIL_HOSTS = ("example.com", "example.org", "example.net", "mail.example", "post.example")
PHONE_PATTERNS = (
    "+44 20 7946 0###",
    "+44 7700 900###",
    "+1 202 555 01##",
    "+1 415 555 01##",
    "+61 2 5550 ####",
)
